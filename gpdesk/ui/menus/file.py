"""The File menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from gpdesk.scene.scene import Scene
from gpdesk.table.table import Use
from gpdesk.ui.controllers import places
from gpdesk.ui.menus.menu import Menu
from gpdesk.ui.shell import Shell
from gpdesk.ui.tabs.pages import export_predictions
from gpdesk.ui.widgets.looks import literal


class FileMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&File", shell)
        documents, exports = shell.documents, shell.exports
        self.open = self.add("&Open…", documents.choose, "Ctrl+O", "open", "Open data or a project")
        self.add_changing("Open &recent", self._list_recent)
        shell.library.list_examples(self.addMenu("E&xamples"))
        self.addSeparator()
        self.add("&New", documents.new, "Ctrl+N")
        self.add("New exper&iment…", documents.new_experiment)
        blanks = self.addMenu("Ne&w plot to click on")
        self.add("&Two inputs", partial(documents.new, 2), under=blanks)
        self.add("&Yes/no points", partial(documents.new, yes_no=True), under=blanks)
        self.add("Yes/no &map", partial(documents.new, 2, yes_no=True), under=blanks)
        self.addSeparator()
        self.reload = self.add("Re&load", self._reload, "Ctrl+R")
        self.apply = self.add("Apply to anot&her file…", self._apply)
        self.stack = self.add("Stac&k columns…", self._restack)
        self.addSeparator()
        self.save = self.add("&Save", documents.save, "Ctrl+S", "save", "Save the project")
        self.add("Save &as…", partial(documents.save, rename=True), "Ctrl+Shift+S")
        self.addSeparator()
        self.add("Export &figure…", exports.figure, "Ctrl+Shift+E")
        self.add("&Export report…", exports.report)
        self.add("Export &predictions…", partial(export_predictions, shell))
        self.add("Export &data…", exports.data)
        self._raster = self.add("Export raster for a &GIS…", exports.raster)
        self._sheet = self.add("Export r&un sheet…", exports.run_sheet)
        self.add("Export P&ython script…", exports.script)
        self.addSeparator()
        self.add("&Quit", shell.close, "Ctrl+Q")

    def follow(self, scene: Scene) -> None:
        self.reload.setEnabled(scene.is_experiment or bool(scene.source and scene.source.path))
        self.apply.setEnabled(scene.of_opened_data)
        self.stack.setEnabled(len(scene.table) > 0)
        self._raster.setVisible(scene.measurements.coordinates is not None)
        self._sheet.setVisible(Use.PENDING.value in scene.table.uses.array)

    def _list_recent(self, menu: QMenu) -> None:
        for path in places.recent():
            menu.addAction(literal(str(path)), partial(self._shell.documents.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _reload(self) -> None:
        self._shell.reloader.reload()

    def _apply(self) -> None:
        self._shell.reloader.choose_alike()

    def _restack(self) -> None:
        self._shell.documents.importer.restack(self._workspace.scene)
