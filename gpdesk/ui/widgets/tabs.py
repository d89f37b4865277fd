"""The lower tabs. They start folded away, and each of their pages is built when first opened."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QPushButton,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QTableView,
    QToolButton,
    QWidget,
)

from gpdesk.drawing.theme import Theme
from gpdesk.scene.scene import Scene
from gpdesk.ui.widgets.keyboard import stops
from gpdesk.ui.widgets.layouts import FLUSH, STRETCH, digits, hbox, vbox
from gpdesk.ui.widgets.looks import configured, icon
from gpdesk.ui.widgets.notices import Tone
from gpdesk.ui.widgets.stage import Stage


@dataclass(frozen=True)
class Listing:
    """Where a page belongs among the tabs, and when it is offered."""

    tab: str
    name: str  # Lessons store this, so it never changes.
    label: str  # in the switch between a tab's pages
    applies: Callable[[Scene], bool] = lambda _scene: True
    share: float = 0.4  # of the height, until the user moves the divider


class Tabs(QWidget):
    """A column of the widget `above`, the open page if there is one, and a row of buttons.

    The row has a button for each tab, and then a switch if the open tab offers several pages. The
    switch shares that row so that it takes no height from the picture.
    """

    changed = Signal()  # Another page was opened, or the tabs were folded away.

    def __init__(self, above: QWidget) -> None:
        super().__init__()
        self.current = ""  # the open page's name, which is empty if the tabs are folded away
        self.listings: dict[str, Listing] = {}
        self.pages: dict[str, QWidget] = {}  # those that have been built
        self.buttons: dict[str, QToolButton] = {}  # for each tab
        self.switches: dict[str, QToolButton] = {}  # for each page
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._applying: list[str] = []  # the pages that apply to the scene
        self._withheld: set[str] = set()  # those that the fit gives nothing to show
        self._offered: list[str] = []
        self._latest: dict[str, str] = {}  # the page that each tab showed last
        self._magnification = 1.0
        self._stack = configured(QStackedWidget(), visible=False)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(above)
        self._splitter.addWidget(self._stack)
        self._splitter.setStretchFactor(0, 3)
        self._splitter.setStretchFactor(1, 2)
        self._divided = False  # whether the user has moved the divider
        self._splitter.splitterMoved.connect(lambda: setattr(self, "_divided", True))
        self._bar = hbox(STRETCH, margins=(6, 3, 0, 0), spacing=2)
        self.setLayout(vbox((self._splitter, 1), self._bar, margins=FLUSH, spacing=0))

    def add_tab(self, name: str, question: str, *, flagged: bool = False) -> None:
        """The button of a `flagged` tab keeps room for the icon of `flag`."""
        button = configured(QToolButton(), text=name, toolTip=question, checkable=True)
        # The size is fixed, so that no button moves when a switch or an icon appears.
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(name) + digits(self, 4 if flagged else 3)
        button.setFixedSize(width, metrics.height() + 12)
        button.clicked.connect(lambda: self.toggle(name))
        self._bar.insertWidget(len(self.buttons), button)
        self.buttons[name] = button

    def add_page(self, listing: Listing, build: Callable[[], QWidget]) -> None:
        name = listing.name
        switch = configured(_Switch(), text=listing.label, checkable=True, autoRaise=True)
        switch.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        configured(switch, minimumWidth=digits(self, 5), visible=False)
        switch.clicked.connect(lambda: self.open(name))
        self._bar.addWidget(switch)
        self.listings[name], self._builders[name], self.switches[name] = listing, build, switch

    @property
    def current_tab(self) -> str:
        return self.listings[self.current].tab if self.current else ""

    def offer(self, scene: Scene) -> None:
        """Offer the pages that apply. If the open one no longer does, its tab shows another."""
        self._applying = [name for name, listing in self.listings.items() if listing.applies(scene)]
        self._offer()

    def allow(self, name: str, allowed: bool) -> None:
        """For a page that depends on the fit as well as on the scene."""
        (self._withheld.discard if allowed else self._withheld.add)(name)
        self._offer()

    def _offer(self) -> None:
        offered = [name for name in self._applying if name not in self._withheld]
        if offered != self._offered:
            self._offered = offered
            if self.current and self.current not in offered:
                self.open(self.current_tab)
            self._show_buttons()

    def flag(self, tab: str, tone: Tone | None) -> None:
        """Put the icon of a warning or of a note on a tab's button, or take it off."""
        button, styles = self.buttons[tab], Qt.ToolButtonStyle
        button.setIcon(icon(tone) if tone else QIcon())
        style = styles.ToolButtonTextBesideIcon if tone else styles.ToolButtonTextOnly
        button.setToolButtonStyle(style)
        button.setAccessibleDescription(f"There is a {tone}" if tone else "")

    def magnify(self, magnification: float) -> None:
        """Scale the pages' text, table columns and pictures."""
        growth = magnification / self._magnification
        for table in self._stack.findChildren(QTableView):
            for column in range(table.model().columnCount()):
                table.setColumnWidth(column, round(table.columnWidth(column) * growth))
        self._magnification, font = magnification, self.font()
        font.setPointSizeF(font.pointSizeF() * magnification)
        self._stack.setFont(font)
        for stage in self._stack.findChildren(Stage):
            stage.magnify(magnification)

    def toggle(self, tab: str) -> None:
        """Open a tab at the page that it showed last, or fold it away if it is open."""
        self.open(None if tab == self.current_tab else self._latest.get(tab, tab))

    def open(self, name: str | None) -> None:
        """Open a page or a tab by its name. Any other name, or None, folds the tabs away."""
        self.current = name = self._page_for(name or "")
        if name and name not in self.pages:
            self._build(name)
        if name:
            self._latest[self.current_tab] = name
            self._stack.setCurrentWidget(self.pages[name])
        for each, page in self.pages.items():  # Only the open page affects the size.
            policy = QSizePolicy.Policy.Preferred if each == name else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)
        self._stack.setVisible(bool(name))
        if name and not self._divided:
            height, share = self._splitter.height(), self.listings[name].share
            self._splitter.setSizes([round(height * (1 - share)), round(height * share)])
        self._show_buttons()
        if stop := next(stops(self.pages[name] if name else self._splitter), None):
            stop.setFocus()
        self.changed.emit()

    def _page_for(self, name: str) -> str:
        """A tab, or a page that does not apply, stands for the tab's latest or first page."""
        tab = self.listings[name].tab if name in self.listings else name
        own = self._pages_of(tab)
        return next((page for page in (name, self._latest.get(tab, ""), *own) if page in own), "")

    def _pages_of(self, tab: str) -> list[str]:
        return [name for name in self._offered if self.listings[name].tab == tab]

    def _build(self, name: str) -> None:
        page = self.pages[name] = self._builders[name]()
        self._stack.addWidget(page)
        # On macOS a clicked button takes no focus, so typed text would stay uncommitted.
        for child in page.findChildren(QPushButton):
            child.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.magnify(self._magnification)

    def _show_buttons(self) -> None:
        own = self._pages_of(self.current_tab)
        for tab, button in self.buttons.items():
            font = button.font()
            font.setBold(tab == self.current_tab)  # A dark style hardly shows what is checked.
            configured(button, checked=font.bold(), font=font)
        for name, switch in self.switches.items():
            switch.setChecked(name == self.current)
            switch.setVisible(name in own and len(own) > 1)


class _Switch(QToolButton):
    """Bare words that are underlined when chosen, so that they do not pass for further tabs."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.isChecked():
            super().paintEvent(event)
            return
        colour = QColor(Theme.of(self.palette()).main)
        words = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        thickness = 4 if self.hasFocus() else 2
        with QPainter(self) as painter:
            painter.setPen(colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, words)
            rule = QRectF(3, self.height() - thickness, self.width() - 6, thickness)
            painter.fillRect(rule, colour)
