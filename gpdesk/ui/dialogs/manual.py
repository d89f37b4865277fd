"""The manual, offline."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from gpdesk.assets import manual_page
from gpdesk.ui.widgets.layouts import hbox

_PARTS = {
    "guide": "first-fit gaussian-processes data model check explain predict forecast inputs groups "
    "calibration outcomes maps plan figures teaching glossary",
    "reference": "window files models series groups outcomes maps checking explaining planning "
    "projects command python solvers measurements",
}
PAGES = [f"{part}/{name}.md" for part, names in _PARTS.items() for name in names.split()]
_MARGIN = 16
_PICTURE_WIDTH = 740  # pixels, which the page has at its usual size


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("gpdesk manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(1120, parent.width()), min(700, parent.height()))
        self.contents, self.page = QListWidget(), _Browser()
        self._shown = Path()
        self._rows: dict[Path, int] = {}
        for part in _PARTS:
            self._add_heading(part.capitalize())
            for path in (manual_page(page) for page in PAGES if page.startswith(part)):
                self._rows[path] = self.contents.count()
                self.contents.addItem(path.read_text("utf-8").partition("\n")[0].lstrip("# "))
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.page.setOpenExternalLinks(True)
        self.page.document().setDocumentMargin(_MARGIN)
        self.contents.currentRowChanged.connect(self._open)
        self.page.sourceChanged.connect(self._follow)
        self.setLayout(hbox(self.contents, (self.page, 1)))
        self.contents.setCurrentRow(1)

    def _add_heading(self, text: str) -> None:
        heading, font = QListWidgetItem(text, self.contents), self.font()
        font.setBold(True)
        heading.setFont(font)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)

    def _open(self, row: int) -> None:
        path = next(path for path, own in self._rows.items() if own == row)
        if self._shown != path:
            self.page.setSource(QUrl.fromLocalFile(path))

    def _follow(self, link: QUrl) -> None:
        """A link is relative, and the document knows the folder that it has led to."""
        self._shown = Path(self.page.document().baseUrl().toLocalFile(), link.fileName()).resolve()
        for table in self.page.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setTopMargin(8)
                look.setBottomMargin(12)
                table.setFormat(look)
        if self._shown in self._rows:
            self.contents.setCurrentRow(self._rows[self._shown])


class _Browser(QTextBrowser):
    """Shrinks pictures to the width of the page."""

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        found = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not found:
            return found
        image, ratio = QImage.fromData(found), self.devicePixelRatioF()
        width = min(image.width(), _PICTURE_WIDTH) * ratio
        image = image.scaledToWidth(round(width), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image
