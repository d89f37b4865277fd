"""The Data tab: the sheet, the roles of its columns, and what can be done with rows and columns."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from gpdesk.analysis.checks.scores import held_out
from gpdesk.gp.fit import Fit
from gpdesk.scene.edits import columns, tables
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.measurements import Roles
from gpdesk.table.sorting import UNSORTED, RowOrder
from gpdesk.table.table import Counting, Scaling, Use
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs import table_forms
from gpdesk.ui.tabs.sheet import TAGS, Sheet
from gpdesk.ui.widgets.layouts import STRETCH, digits, hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, selectable_label
from gpdesk.ui.widgets.roles import RolesForm


class DataTab(QWidget):
    def __init__(
        self, workspace: Workspace, frames: Frames, exports: Exports, row_actions: Sequence[QAction]
    ) -> None:
        super().__init__()
        self._workspace, self._exports = workspace, exports
        self.sheet, self.roles = Sheet(workspace), RolesForm()
        self.sheet.copy_wanted.connect(self._copy)
        self.sheet.view.addActions(row_actions)
        self.sheet.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        header = self.sheet.view.horizontalHeader()
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._header_menu)
        self.roles.chosen.connect(self._choose)
        self.roles.results_chosen.connect(self._choose_results)
        self.roles.counted.connect(self._recount)
        self.counts, self.scores = plain_label(wrap=True), selectable_label()
        rows_menu, columns_menu = QMenu("Rows", self), QMenu("Columns", self)
        rows_menu.addActions(row_actions)
        table_forms.follow_columns(columns_menu, workspace)
        buttons = hbox()
        for menu in rows_menu, columns_menu:
            button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
            buttons.addWidget(configured(button, text=f"{menu.title()}  ", menu=menu))
        buttons.addStretch()
        side = scroll_area(panel(vbox(self.roles, buttons, self.counts, self.scores, STRETCH)))
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        side.setFixedWidth(digits(self, 37))
        self.setLayout(hbox((self.sheet, 1), side))
        runner = AnalysisRunner(self, frames, _test_scores)
        runner.answered.connect(lambda text: self.scores.setText(text or ""))
        workspace.changed.connect(self._show)
        self._show(workspace.scene)

    def _show(self, scene: Scene) -> None:
        self.roles.show_roles(scene.table, scene.measurements.roles, scene.results)
        uses = scene.table.uses.array
        parts = [wording.count(len(uses), "row")]
        for use, tag in TAGS.items():
            if count := np.count_nonzero(uses == use.value):
                noun = use == Use.CANDIDATE
                parts.append(
                    wording.count(int(count), "candidate") if noun else f"{count:,} {tag.strip()}"
                )
        self.counts.setText(", ".join(parts))

    def _copy(self, order: RowOrder) -> None:
        rows, exports = self._workspace.selection, self._exports
        if order is UNSORTED:
            exports.copy_rows(rows)
        else:
            arrange = partial(order.arranged, self._workspace.scene.table, rows)
            exports.task.run("Copying", arrange, partial(exports.copy_table, what="the rows"))

    def _choose(self, roles: Roles) -> None:
        self._workspace.edit("Choose columns", tables.with_roles, roles)
        self._show(self._workspace.scene)  # This resets the form if the choice was refused.

    def _choose_results(self, results: tuple[int, ...]) -> None:
        self._workspace.edit("Choose results", tables.with_results, results)
        self._show(self._workspace.scene)

    def _recount(self, counting: Counting) -> None:
        self._workspace.edit("Number the rows", columns.recount, counting)
        self._show(self._workspace.scene)

    def _header_menu(self, place: QPoint) -> None:
        header = self.sheet.view.horizontalHeader()
        if (index := header.logicalIndexAt(place)) >= 0:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            table_forms.add_column_actions(menu, self._workspace, index)
            menu.addSeparator()
            table_forms.add_new_column_actions(menu, self._workspace)
            menu.popup(header.mapToGlobal(place))


def _test_scores(frame: Frame, fit: Fit, _question: None) -> str:
    data = frame.recipe.measurements.data(Use.HELD_OUT)
    if not (scores := held_out(fit, data, frame.level)):
        return ""
    error = wording.number(scores.rmse)
    if (y := frame.recipe.measurements.y).unit and y.scaling == Scaling():
        error += f" {y.unit}"
    unscored = wording.count(len(data) - scores.count, "row")
    found = (
        f"typical error (RMSE) {error}, and {scores.inside / scores.count:.1%} "
        f"inside the {wording.percent(frame.level)} band for a new measurement"
    )
    if scores.right is not None:
        found = f"{scores.right / scores.count:.1%} classified right"
    return f"Held-out rows: {found}." + f" The model's scales cannot take {unscored}." * (
        scores.count < len(data)
    )
