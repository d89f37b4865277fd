"""The dialog that shows how a file was read, and asks any open questions, before it is opened."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPushButton,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from gpdesk.files.importing import missing_code_warning
from gpdesk.files.reading.formats.decoding import ENCODINGS
from gpdesk.files.reading.records import Reading, table_of
from gpdesk.table import wording
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.source import ReadOptions, Stacking
from gpdesk.table.table import Table
from gpdesk.ui.dialogs.stacking import StackingRows
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import digits, hbox, vbox
from gpdesk.ui.widgets.looks import configured, plain_label
from gpdesk.ui.widgets.notices import Notices, Remedy
from gpdesk.ui.widgets.roles import RolesForm
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_MAX_NOTICES = 4  # the most notices of each kind; answering one brings up the next


class Preview(QDialog):
    """Shows a file's table, the roles of its columns and the lines that were left out."""

    reread = Signal(object)  # the options with which to read the file again

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"Open {name}")
        self.resize(1000, 560)
        self.options = ReadOptions()
        self.reading: Reading | None = None
        self.may_suggest = True  # until the user has said how the columns are to be stacked
        self._wide: Table | None = None
        self._refusal = ""
        self.notices = Notices()
        self.sheet = Choice("Sheet", "The file holds several tables.", {}, self._choose_sheet)
        tip = "How the file spells its letters. Choose another if they look wrong."
        self.encoding = Choice("Encoding", tip, {}, self._choose_encoding)
        self.roles = RolesForm()
        self.roles.chosen.connect(self._show_roles)
        self.roles.results_chosen.connect(lambda: self._show_roles(self.roles.roles))
        self._model = TableModel(self)
        self.skipped = configured(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True)
        self.skipped.setHeaderLabels(["Line", "Why it is left out", "Text"])
        self._pages = QTabWidget()
        self._view = table_view(self._model, "Table")
        self._pages.addTab(self._view, "")
        self._pages.addTab(self.skipped, "")
        self._summary = plain_label(wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Open | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(standard.Open)
        # Disable Open until the file has been read again, or it would ignore the last answer.
        self.reread.connect(lambda: self.open_button.setEnabled(False))
        self.notices.changed.connect(self._choose_default)
        self._form = self.roles.form
        self.stacking = StackingRows(self._form, self._choose_stacking)
        self._form.insertRow(0, "Sheet", self.sheet)
        self._form.addRow("Encoding", self.encoding)
        self._form.addRow(self._summary)
        self.roles.setFixedWidth(digits(self, 40))
        self.setLayout(vbox(self.notices, (hbox((self._pages, 1), self.roles), 1), buttons))

    def show_reading(
        self, reading: Reading, options: ReadOptions, wide: Table | None = None, refusal: str = ""
    ) -> None:
        """`wide` is the table before stacking, and `refusal` says why it could not be stacked."""

        def kinds(of: Reading | None) -> object:
            return of and [(column.name, column.kind) for column in of.table.columns]

        kept = kinds(self.reading) == kinds(reading) and self.roles.output.isEnabled()
        table = table_of(reading)
        roles = self.roles.roles if kept else reading.roles or likely_roles(table)
        self._wide, self._refusal = wide, refusal
        self.stacking.show(wide or table, options.stacking)
        self.reading, self.options = reading, options
        self._form.setRowVisible(self.sheet, len(reading.sheets) > 1)
        if reading.sheets:
            self.sheet.offer({name: name for name in reading.sheets})
            self.sheet.show_value(reading.sheet)
        # Text in another encoding is almost never valid UTF-8, so then there is nothing to choose.
        doubtful = options.encoding or reading.encoding not in (None, "utf-8")
        self._form.setRowVisible(self.encoding, bool(doubtful))
        self._show_encoding(reading.encoding)
        if roles:
            self.roles.show_roles(table, roles, self.roles.results if kept else ())
        unsettled = reading.roles and any(table.columns[i].unparsed for i in reading.roles.columns)
        self._enable(roles is not None and not (refusal or unsettled))
        self._show_roles(roles)
        self._show_skipped(reading)
        self._show_questions(reading)
        self.notices.say("stacking", refusal)
        self._choose_default()

    def accept(self) -> None:
        if self.roles.take_counting():
            super().accept()

    def _enable(self, usable: bool) -> None:
        form = self.roles
        further = form.more, form.trials, form.below, form.more_results, form.subject
        for choice in form.input, form.output, form.error, *further, self.open_button:
            choice.setEnabled(usable)

    def _show_encoding(self, encoding: str | None) -> None:
        self.encoding.offer(ENCODINGS if encoding in ENCODINGS else {encoding: "", **ENCODINGS})
        self.encoding.show_value(encoding)

    def _choose_default(self) -> None:
        """Make Enter treat a code such as -999 as missing, rather than open it as a measurement."""
        treatments = (line for topic, line in self.notices.lines.items() if "code" in topic)
        buttons = (line.findChild(QPushButton) for line in treatments)
        (next(buttons, None) or self.open_button).setDefault(True)

    def show_problem(self, sentence: str) -> None:
        """Go back to the last successful reading or, if there was none, ask for an encoding."""
        if self.reading:
            self.show_reading(self.reading, self.options, self._wide, self._refusal)
        else:
            self._ask_for_encoding()
        self.notices.say("problem", sentence)

    def _ask_for_encoding(self) -> None:
        for row in self.sheet, self.roles.more, self.roles.error_kind:
            self._form.setRowVisible(row, False)
        self._show_encoding(None)
        self._enable(False)
        self._pages.setTabText(0, "No rows yet")
        self._pages.setTabVisible(1, False)
        self._summary.setText("Choose the encoding that suits the file's language.")
        self.encoding.setFocus()

    def _show_roles(self, roles: Roles | None) -> None:
        assert self.reading
        self._model.results = self.roles.results if roles else ()
        self._model.show(self.reading.table, roles)
        fit_columns(self._view)
        summary = "" if roles else "This table has no column of numbers."
        if self.reading.roles and self._wide and (stacking := self.options.stacking):
            rows = wording.count(len(self._wide), "row")
            summary = (
                f"Stacked from {rows} of {len(stacking.columns):,} columns, less any empty cells."
            )
        if any(question.columns for question in self.reading.ambiguities):
            summary = "Answer the question above to use the columns that it is about."
        self._summary.setText(summary)

    def _show_skipped(self, reading: Reading) -> None:
        self._pages.setTabText(0, wording.count(len(reading.table), "row"))
        self._pages.setTabText(1, f"{wording.count(reading.skipped_count, 'line')} left out")
        self._pages.setTabVisible(1, bool(reading.skipped_count))
        self.skipped.clear()
        for skipped in reading.skipped:
            QTreeWidgetItem(self.skipped, [str(skipped.line), skipped.reason, skipped.text])
        self.skipped.setColumnWidth(0, 60)
        self.skipped.setColumnWidth(1, 220)

    def _show_questions(self, reading: Reading) -> None:
        for topic in list(self.notices.lines):
            self.notices.say(topic, "")
        for i, sentence in enumerate(reading.warnings):
            self.notices.say(f"warning {i}", sentence)
        for i, question in enumerate(reading.ambiguities[:_MAX_NOTICES]):
            self.notices.ask(f"question {i}", question, self.reread.emit)
        codes = list(dict.fromkeys(suspect.code for suspect in reading.suspects))
        for code in codes[:_MAX_NOTICES]:
            options = replace(self.options, missing=(*self.options.missing, code))
            treat = Remedy("Treat as missing", partial(self.reread.emit, options))
            self.notices.say(f"code {code}", missing_code_warning(reading, code), treat)

    def _choose_stacking(self, stacking: Stacking | None) -> None:
        self.may_suggest = False
        self.reread.emit(replace(self.options, stacking=stacking))

    def _choose_sheet(self, sheet: str) -> None:
        self.may_suggest = True
        self.reread.emit(ReadOptions(sheet=sheet, encoding=self.options.encoding))

    def _choose_encoding(self, encoding: str | None) -> None:
        self.reread.emit(replace(self.options, encoding=encoding))
