"""Defines every action once, for the menus, the toolbar and the panels' buttons."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, get_args

import numpy as np
from PySide6.QtCore import QMimeData, QObject, QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from gpdesk.gp.kernels.families import Family
from gpdesk.scene.axes import log_axes
from gpdesk.scene.edits import axes, models, runs, tables
from gpdesk.scene.scene import Mode, answers_of
from gpdesk.table.table import Use
from gpdesk.ui.controllers import places
from gpdesk.ui.dialogs import about, axis, table_forms
from gpdesk.ui.plot.canvas import ZOOM_STEP, Canvas
from gpdesk.ui.shell import Shell
from gpdesk.ui.sidebar.kernel import family_menu
from gpdesk.ui.widgets import looks
from gpdesk.ui.widgets.notices import Remedy

if TYPE_CHECKING:
    from gpdesk.ui.plot.explorer import Explorer

_MODE_TIPS = {
    "prior": "What the kernel believes without the points",
    "manual": "Follow the points with your own values",
    "trained": "Learn the unlocked values from the points",
}


class Commands(QObject):
    """Builds the menus, and enables each action when it applies."""

    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._workspace, self._fits = window, window.workspace, window.fits
        menus = ("&File", "&Edit", "&View", "&Model", "&Learn", "&Help")
        file, edit, self.view_menu, model, learn, help_ = map(window.menuBar().addMenu, menus)
        self._file_menu(file)
        self._edit_menu(edit)
        self._view_menu(self.view_menu)
        self._model_menu(model)
        self._learn_menu(learn)
        self.add(help_, "&Manual", self._show_manual, "F1")
        self.add(help_, "&About gpdesk", partial(about.show, window))
        self._fits.changed.connect(self._enable)
        self._workspace.selected.connect(self._enable)

    def add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        shortcuts: str = "",
        icon: str = "",
        tip: str = "",
        checkable: bool = False,
    ) -> QAction:
        """A command acts on what is on the screen, so any typing is committed before it runs.

        Keys are spelled out, because Qt's standard ones differ between desktops and can collide
        with ours: on Linux, its Delete includes Ctrl+D.
        """

        def run() -> None:
            if self._workspace.commit_typing():
                act()
            else:
                action.setChecked(not action.isChecked())
                self._enable()

        action = menu.addAction(text)
        action.setCheckable(checkable)
        action.triggered.connect(run)
        action.setShortcuts(QKeySequence.listFromString(shortcuts))
        action.setIconText(text.replace("&", "").removesuffix("…"))
        if icon:
            action.setIcon(looks.icon(icon))
            action.setIconVisibleInMenu(False)
        if tip:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{tip} ({keys})" if keys else tip)
        return action

    @property
    def _plot(self) -> "Canvas | Explorer":
        explorer = self._window.explorer
        return explorer if explorer and self._workspace.scene.several else self._window.canvas

    def _file_menu(self, menu: QMenu) -> None:
        documents = self._window.documents
        self.add(menu, "&New", documents.new, "Ctrl+N")
        self.add(menu, "New exper&iment…", documents.new_experiment)
        self.add(menu, "New with &two inputs", partial(documents.new, 2))
        self.add(menu, "Ne&w yes/no points", partial(documents.new, yes_no=True))
        self.add(menu, "New yes/no &map", partial(documents.new, 2, yes_no=True))
        tip = "Open data or a project"
        self.open = self.add(menu, "&Open…", documents.choose, "Ctrl+O", "open", tip)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        self._window.library.list_examples(menu.addMenu("E&xamples"))
        self.reload = self.add(menu, "Re&load", documents.reload, "Ctrl+R")
        self.apply = self.add(menu, "Apply to anot&her file…", documents.choose_alike)
        self.stack = self.add(menu, "Stac&k columns…", self._restack)
        menu.addSeparator()
        self.save = self.add(menu, "&Save", documents.save, "Ctrl+S", "save", "Save the project")
        self.add(menu, "Save &as…", partial(documents.save, rename=True), "Ctrl+Shift+S")
        menu.addSeparator()
        exports = self._window.exports
        self.add(menu, "Export &figure…", exports.figure, "Ctrl+Shift+E")
        self.add(menu, "&Export report…", exports.report)
        self.add(menu, "Export &predictions…", lambda: self._window.tabs.open("Predict"))
        self.add(menu, "Export &data…", self._export_data)
        self._raster = self.add(menu, "Export raster for a &GIS…", exports.raster)
        self._sheet = self.add(menu, "Export r&un sheet…", exports.run_sheet)
        self.add(menu, "Export P&ython script…", exports.script)
        menu.addSeparator()
        self.add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        workspace = self._workspace
        self.undo = workspace.history.createUndoAction(self, "&Undo")
        self.redo = workspace.history.createRedoAction(self, "&Redo")
        for action, name, keys in (
            (self.undo, "Undo", "Ctrl+Z"),
            (self.redo, "Redo", "Ctrl+Shift+Z; Ctrl+Y"),
        ):
            action.setIcon(looks.icon(name.lower()))
            action.setIconText(name)
            action.setShortcuts(QKeySequence.listFromString(keys))
            menu.addAction(action)
        menu.addSeparator()
        self.add(menu, "&Copy figure", self._window.exports.copy_figure, "Ctrl+C; Ctrl+Ins")
        self.add(menu, "&Paste data", self._paste, "Ctrl+V; Shift+Ins")
        menu.addSeparator()
        add_point = partial(table_forms.add_point, self._window, workspace)
        self.add(menu, "&Add point…", add_point, "Ctrl+Shift+A")
        self.remove = self.add(menu, "&Delete selected", self._remove, "Del; Backspace")
        self.add(menu, "&Select all", self._select_all, "Ctrl+A")
        self.uses = [
            self.add(menu, "&Mask selected", partial(self._use, Use.MASKED), "Ctrl+K"),
            self.add(menu, "&Hold out selected", partial(self._use, Use.HELD_OUT), "Ctrl+T"),
            self.add(menu, "&Fit selected again", partial(self._use, Use.FITTED), "Ctrl+U"),
            self.add(menu, "Mark selected as fa&iled", self._fail),
        ]
        choose = self.add(menu, "H&old out or mask rows…", self._choose_rows)
        self.rows = [choose, *self.uses, self.remove]
        lists = menu.addMenu("Ca&ndidate runs")
        take = partial(workspace.edit, "List candidates", runs.list_unmeasured)
        self.add(lists, "Allow only the &rows without a result", take)
        self.add(lists, "Allow only the rows of a &file…", self._window.documents.choose_candidates)
        drop = self.add(lists, "&Drop the list", self._drop_list)
        lists.aboutToShow.connect(
            lambda: drop.setEnabled(len(runs.candidates(workspace.scene)) > 0)
        )
        self.lists = lists.menuAction()
        table_forms.follow_columns(menu.addMenu("Co&lumns"), workspace)
        menu.addSeparator()
        tip = "Let the mouse add, move and remove imported points"
        self.editable = self.add(menu, "&Edit points", self._toggle_editable, "Ctrl+E", "edit", tip)
        self.editable.setCheckable(True)

    def _view_menu(self, menu: QMenu) -> None:
        edit = self._workspace.edit
        tip = "Show all points"
        self.fit = self.add(menu, "Zoom to &fit", self._zoom_to_fit, "Ctrl+0", "fit", tip)
        self.add(menu, "Zoom &in", lambda: self._plot.zoom(ZOOM_STEP), "Ctrl++; Ctrl+=")
        self.add(menu, "Zoom &out", lambda: self._plot.zoom(1 / ZOOM_STEP), "Ctrl+-")
        self._next = self.add(menu, "N&ext result", self._next_response, "Ctrl+J")
        menu.addSeparator()
        self.switches = {
            field: self.add(menu, text, partial(self._switch, field), checkable=True)
            for field, text in {
                "function_band": "Band for the tr&ue curve",
                "observed_band": "Band for a &new measurement",
                "overlay_manual": "Overlay the &manual fit",
                "animate": "Animate the po&ssible curves",
            }.items()
        }
        tip = "Draw other possible curves"
        self.redraw = self.add(menu, "&Redraw", self._redraw, "Ctrl+D", "redraw", tip)
        menu.addSeparator()
        self.add(menu, "&Title…", partial(axis.edit_title, self._window, self._workspace))
        for text, fill in ("A&xis", self._list_axes), ("&Log scale", self._list_logs):
            submenu = menu.addMenu(text)
            submenu.aboutToShow.connect(partial(fill, submenu))
        menu.addSeparator()
        tip = "Keep this fit on the plot, to compare others with it"
        self.pin = self.add(menu, "&Pin", self._pin, "Ctrl+P", "pin", tip)
        unpin, tip = partial(edit, "Clear pins", replace, pins=()), "Remove the pinned fits"
        self.unpin = self.add(menu, "&Clear pins", unpin, "Ctrl+Shift+P", "close", tip)
        menu.addSeparator()
        appearance, group = menu.addMenu("&Appearance"), QActionGroup(self)
        for name in looks.SCHEMES:
            choose = partial(_choose_appearance, name)
            action = group.addAction(self.add(appearance, f"&{name}", choose, checkable=True))
            action.setChecked(name == QSettings().value("appearance", "System"))
        menu.addSeparator()

    def _model_menu(self, menu: QMenu) -> None:
        edit, group = self._workspace.edit, QActionGroup(self)
        self.modes: dict[Mode, QAction] = {}
        for i, mode in enumerate(get_args(Mode)):
            switch = partial(edit, f"Switch to {mode.capitalize()}", replace, mode=mode)
            text, keys = f"&{mode.capitalize()}", f"Ctrl+{i + 1}"
            action = self.add(menu, text, switch, keys, tip=_MODE_TIPS[mode], checkable=True)
            self.modes[mode] = group.addAction(action)
        menu.addSeparator()
        tip = "Let the points choose the model"
        self.automatic = self.add(menu, "A&utomatic model", self._toggle_automatic, tip=tip)
        self.automatic.setCheckable(True)
        tip = "Search for longer, and among more trends, cycles and changes"
        self.look_harder = self.add(menu, "&Look harder", self._look_harder, "Ctrl+F", tip=tip)
        self.look_harder.setCheckable(True)
        family_menu(menu.addMenu("&Add a term"), self._add_term)
        tip = "Go on by hand from the best values"
        text, keys = "&Copy to manual", "Ctrl+Shift+M"
        self.copy_to_manual = self.add(menu, text, self._copy_to_manual, keys, tip=tip)
        self.stop = self.add(menu, "&Stop training", self._fits.stop_training, "Ctrl+.")

    def _learn_menu(self, menu: QMenu) -> None:
        window = self._window
        window.library.list_lessons(menu)
        menu.addSeparator()
        self._steps = [
            self.add(menu, "&Next step", partial(window.lesson.step, 1), "Alt+Right"),
            self.add(menu, "&Previous step", partial(window.lesson.step, -1), "Alt+Left"),
        ]
        self.add(menu, "&Add this plot as a step", window.lesson.add_step)
        menu.addSeparator()
        self._truth = self.add(menu, "&True function…", lambda: window.tabs.open("Truth"))
        text = "Compare a &line and a parabola"
        self._compare = self.add(menu, text, self._compare_polynomials, checkable=True)
        text = "P&resentation mode"
        present = self.add(menu, text, lambda: self._present(present.isChecked()), "F5")
        present.setCheckable(True)

    def _present(self, on: bool) -> None:
        """While presenting, the page keys step through a lesson, since a clicker sends them."""
        self._window.present(on)
        for action, key in zip(self._steps, ("PgDown", "PgUp"), strict=True):
            action.setShortcuts([action.shortcut(), *[QKeySequence(key)] * on])

    def _show_manual(self) -> None:
        from gpdesk.ui.dialogs.manual import Manual

        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show()
        manual.raise_()

    def _compare_polynomials(self) -> None:
        degrees = () if self._workspace.scene.display.polynomials else (1, 2)
        self._workspace.edit("Change display", tables.with_display, polynomials=degrees)

    def _restack(self) -> None:
        self._window.documents.importer.restack(self._workspace.scene)

    def _enable(self) -> None:
        scene, fits = self._workspace.scene, self._fits
        self.modes[scene.mode].setChecked(True)
        self.editable.setChecked(scene.editable)
        self.editable.setVisible(scene.source is not None)
        self.reload.setEnabled(scene.is_experiment or bool(scene.source and scene.source.path))
        self._raster.setVisible(scene.measurements.coordinates is not None)
        self._sheet.setVisible(Use.PENDING.value in scene.table.uses.array)
        for action in self.lists, self.uses[-1]:
            action.setVisible(scene.of_opened_data)
        self.apply.setEnabled(scene.of_opened_data)
        self.stack.setEnabled(len(scene.table) > 0)
        for action in *self.uses, self.remove:
            action.setEnabled(bool(len(self._workspace.selection)))
        self._next.setVisible(len(scene.responses) > 1)
        self.unpin.setVisible(bool(scene.pins))
        self.pin.setEnabled(not fits.training.busy)
        for action in self._steps:
            action.setEnabled(scene.lesson is not None)
        for action in self._truth, self._compare:
            action.setEnabled(not scene.several)
        self._compare.setChecked(bool(scene.display.polynomials))
        self.automatic.setChecked(bool(scene.model.automatic))
        self.look_harder.setChecked(scene.model.thorough)
        self.look_harder.setEnabled(bool(len(scene.table)))
        self.stop.setEnabled(fits.busy)
        self.copy_to_manual.setEnabled(scene.mode == "trained")
        for field, action in self.switches.items():
            action.setChecked(getattr(scene.display, field))
        self.switches["observed_band"].setVisible(not answers_of(scene.measurements, fits.leader))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in places.recent():
            menu.addAction(str(path).replace("&", "&&"), partial(self._window.documents.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _next_response(self) -> None:
        scene = self._workspace.scene
        self._workspace.show_response((scene.shown + 1) % len(scene.responses))

    def _zoom_to_fit(self) -> None:
        self._plot.zoom_to_fit()

    def _list_axes(self, menu: QMenu) -> None:
        menu.clear()
        measurements = self._workspace.scene.measurements
        for column in *measurements.inputs, measurements.y:
            edit = partial(axis.edit_axis, self._window, self._workspace, column)
            self.add(menu, f"{_entry(column.name)}…", edit)

    def _list_logs(self, menu: QMenu) -> None:
        menu.clear()
        workspace, scene = self._workspace, self._workspace.scene
        for index, log in log_axes(scene, workspace.leader).items():
            name, toggle = scene.table.columns[index].name, partial(self._set_log, index, not log)
            self.add(menu, _entry(name), toggle, checkable=True).setChecked(log)
        if menu.isEmpty():
            menu.addAction("No column can take one").setEnabled(False)
        elif scene.model.automatic:
            menu.addSeparator()
            leave = partial(workspace.edit, "Log scale", axes.with_automatic_logs)
            left = "log_inputs" in scene.model.automatic and scene.display.log_x is None
            self.add(menu, "&Let Automatic choose", leave, checkable=True).setChecked(left)

    def _set_log(self, index: int, log: bool) -> None:
        self._workspace.edit("Log scale", axes.with_log, self._workspace.leader, index, log)

    def _export_data(self) -> None:
        from gpdesk.scene.answers.responses import with_row_states

        self._window.exports.table(with_row_states(self._workspace.scene), "data")

    def _paste(self) -> None:
        self._window.documents.take(QApplication.clipboard().mimeData() or QMimeData())

    def _use(self, use: Use) -> None:
        workspace = self._workspace
        workspace.edit(f"{table_forms.USES[use]} rows", tables.use_rows, workspace.selection, use)
        workspace.select(np.arange(0))

    def _fail(self) -> None:
        self._workspace.edit("Mark as failed", runs.fail_rows, self._workspace.selection)
        self._workspace.select(np.arange(0))

    def _drop_list(self) -> None:
        workspace, rows = self._workspace, runs.candidates(self._workspace.scene)
        workspace.edit("Drop the list", runs.drop_list)
        delete = partial(workspace.edit, "Delete rows", tables.remove_rows, rows)
        sentence = "Any setting may be suggested again. The list's rows are still in the table."
        self._window.notices.inform("edit", sentence, Remedy("Delete them", delete))

    def _choose_rows(self) -> None:
        table_forms.ChooseRows(self._window, self._workspace).open()

    def _remove(self) -> None:
        self._workspace.edit("Delete points", tables.remove_rows, self._workspace.selection)

    def _select_all(self) -> None:
        self._workspace.select(np.arange(len(self._workspace.scene.table)))

    def _toggle_editable(self) -> None:
        self._workspace.edit("Edit points", replace, editable=not self._workspace.scene.editable)

    def _switch(self, field: str) -> None:
        shown = getattr(self._workspace.scene.display, field)
        self._workspace.edit("Change display", tables.with_display, **{field: not shown})

    def _redraw(self) -> None:
        seed = self._workspace.scene.display.seed + 1
        self._workspace.edit("Redraw samples", tables.with_display, seed=seed)

    def _toggle_automatic(self) -> None:
        if self._workspace.scene.model.automatic:
            self._workspace.edit("Set by hand", models.by_hand, self._fits.leader)
        else:
            self._workspace.edit("Automatic model", models.automatic)

    def _look_harder(self) -> None:
        thorough = not self._workspace.scene.model.thorough
        self._workspace.edit("Look harder", models.look_harder, thorough)

    def _add_term(self, family: Family) -> None:
        leader = self._fits.leader
        self._workspace.edit(
            "Add term", lambda s: models.add_term(models.by_hand(s, leader), family)
        )

    def _pin(self) -> None:
        self._workspace.edit("Pin", tables.pin, self._fits.recipe)

    def _copy_to_manual(self) -> None:
        self._workspace.edit("Copy to manual", models.copy_to_manual, self._fits.recipe.model)


def _entry(name: str) -> str:
    """A column's name as the text of a menu's entry."""
    return name[:80].replace("&", "&&")


def _choose_appearance(name: str) -> None:
    QSettings().setValue("appearance", name)
    looks.set_appearance(name)
