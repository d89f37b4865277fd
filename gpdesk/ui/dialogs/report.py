"""Asks for a report's title and notes, which the project keeps."""

from dataclasses import replace

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.form import Form
from gpdesk.ui.widgets.looks import configured, plain_label


class ReportDialog(Form):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Export report", self._keep)
        self._workspace, scene = workspace, workspace.scene
        self.title = self.field("Title", scene.report_title)
        self.notes = configured(QPlainTextEdit(), accessibleName="Notes", tabChangesFocus=True)
        self.title.setPlaceholderText("optional")
        self.notes.setPlaceholderText("optional")
        self.notes.setPlainText(scene.notes)
        self.form.addRow(plain_label("Notes"), self.notes)

    def _keep(self) -> None:
        title, notes = self.title.text().strip(), self.notes.toPlainText().strip()
        self._workspace.edit("Report's words", replace, report_title=title, notes=notes)
