"""The About box: the version, the licences of what comes with gpdesk, and the credits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QListWidget,
    QSplitter,
    QTabWidget,
    QTextBrowser,
    QWidget,
)

from gpdesk import __version__, log
from gpdesk.assets import asset
from gpdesk.ui.widgets.layouts import vbox
from gpdesk.ui.widgets.looks import configured, selectable_label


def show(parent: QWidget) -> None:
    dialog = configured(QDialog(parent), windowTitle="About gpdesk")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    heading = QLabel(
        f"<h3>gpdesk {__version__}</h3><p>Gaussian process regression on the desktop.<br>"
        "Free software under the MIT licence, with LGPL parts such as Qt.</p>"
    )
    tabs = QTabWidget()
    tabs.addTab(_licences(), "&Licences")
    if (credited := asset("examples/CREDITS.md")).exists():
        page = configured(QTextBrowser(), accessibleName="Credits", openLinks=False)
        page.setMarkdown(credited.read_text(encoding="utf-8"))
        tabs.addTab(page, "&Example data")
    place = selectable_label(f"Unexpected errors are logged in {log.path()}")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(vbox(heading, (tabs, 1), place, buttons))
    dialog.resize(820, 560)
    dialog.open()


def _licences() -> QWidget:
    """Lists the licences. Building an installer adds one for each library that it bundles."""
    paths = sorted(asset("licences").glob("*.txt"), key=lambda path: path.stem.lower())
    names = configured(QListWidget(), accessibleName="Components")
    text = configured(QTextBrowser(), accessibleName="Licence")
    names.addItems([path.stem for path in paths])
    names.currentRowChanged.connect(lambda row: text.setPlainText(paths[row].read_text("utf-8")))
    names.setCurrentRow(paths.index(asset("licences/Qt.txt")))
    splitter = QSplitter(childrenCollapsible=False)
    splitter.addWidget(names)
    splitter.addWidget(text)
    splitter.setSizes([220, 600])
    return splitter
