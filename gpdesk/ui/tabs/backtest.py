"""Forecasts from past dates, drawn over what happened."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gpdesk.ui.controllers.checker import Checker
from gpdesk.ui.widgets.chart import TraceChart
from gpdesk.ui.widgets.layouts import SLIM, hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, selectable_label

_KEY = "Each forecast starts at an upright line. The dots are what happened."


class BacktestTab(QWidget):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self._checker = checker
        self.chart = TraceChart("Past forecasts over what happened")
        self.text = configured(selectable_label(), alignment=Qt.AlignmentFlag.AlignTop)
        side = panel(vbox(scroll_area(self.text)), width=42, margins=(6, 4, 0, 0))
        self.setLayout(hbox((self.chart, 1), side, margins=SLIM))
        checker.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        checked = self._checker.checked
        sentences = checked.check.backtest_summary if checked else ()
        self.text.setText("\n\n".join([*sentences[:1], _KEY, *sentences[1:]] if sentences else []))
        self.chart.draw(checked.forecasts if checked else None)
