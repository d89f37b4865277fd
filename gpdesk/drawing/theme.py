"""Colours for light and dark, after Okabe and Ito's set for colour-blind readers."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette

from gpdesk.table.table import Use


@dataclass(frozen=True)
class Theme:
    background: str
    ink: str
    muted: str
    main: str
    manual: str
    held_out: str
    warning: str
    pins: tuple[str, ...]
    samples: tuple[str, ...]
    points: str
    band: str  # the colour of the main curve's bands
    groups: tuple[str, ...]  # Neighbours differ in lightness too, for print in grey.
    answers: tuple[str, str]  # of the points that say no, and of those that say yes
    weight: float = 1.0  # a factor on the widths of lines and the sizes of markers
    grid: bool = True

    @classmethod
    def of(cls, palette: QPalette) -> "Theme":
        return DARK if palette.window().color().lightness() < 128 else LIGHT

    def of_use(self, use: Use) -> str:
        return (self.points, self.muted, self.held_out, self.manual, self.muted, self.muted)[use]


def translucent(colour: str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


def blended(colour: str, other: str, share: float) -> str:
    """An opaque colour that lies this share of the way from one to the other."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


LIGHT = Theme(
    background="#ffffff",
    ink="#1f2630",
    muted="#8a93a0",
    main="#0072b2",
    manual="#d55e00",
    held_out="#009e73",
    warning="#e69f00",
    pins=("#b8588f", "#00876a", "#b07d00", "#6b7280"),
    samples=("#dd9fc1", "#6fc4ad", "#ecbc5a", "#9d9ae0", "#a3aab4"),
    points="#1f2630",
    band="#0072b2",
    groups=("#0065a4", "#e08e00", "#00916a", "#cc79a7", "#1f2630", "#45a9e2", "#c44e00", "#8f8a3c"),
    answers=("#d97a00", "#08458c"),
)
DARK = Theme(
    background="#16191e",
    ink="#e6e9ee",
    muted="#7d8794",
    main="#56b4e9",
    manual="#f08a3c",
    held_out="#2fc79d",
    warning="#e69f00",
    pins=("#e08fbc", "#2fc79d", "#e6c84a", "#aab2bd"),
    samples=("#a56a8b", "#2f8f76", "#ad8730", "#7876bd", "#737c88"),
    points="#e6e9ee",
    band="#56b4e9",
    groups=("#3d9fdc", "#f5b942", "#1fb58c", "#eba3cb", "#f2f4f7", "#9a8cf0", "#e8702a", "#c9d36a"),
    answers=("#f5a742", "#a5d8ff"),
)
