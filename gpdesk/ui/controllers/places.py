"""File dialogs, the recent files from which they start, and where data files were last seen."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QFileInfo, QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from gpdesk.table.source import Source

_RECENT = 10


def recent() -> list[Path]:
    names = QSettings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent()])
    QSettings().setValue("recent", [str(each) for each in paths][:_RECENT])


def remember_data(source: Source | None) -> None:
    """Keep the full path in the settings, in case a project's relative path stops working."""
    if source and (file := data_file(source)):
        QSettings().setValue(f"sources/{source.digest}", str(file))


def data_file(source: Source | None) -> Path | None:
    """The data file's path, or None if the table has no file or the file cannot be found."""
    if not (source and source.path):
        return None
    names = source.path, str(QSettings().value(f"sources/{source.digest}", ""))
    return next((Path(name) for name in names if QFileInfo(name).isFile()), None)


def to_open(
    parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]] | None = None
) -> Path | None:
    """Ask for a file to read. `kinds` maps each description to its suffixes."""
    filters = [f"{text} (*{' *'.join(suffixes)})" for text, suffixes in (kinds or {}).items()]
    offered = ";;".join([*filters, "All files (*)"])
    name = QFileDialog.getOpenFileName(parent, title, str(_folder()), offered)[0]
    return Path(name) if name else None


def to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """Ask for a file to write. `kinds` maps each suffix to its description.

    The dialog itself adds the suffix, so that it can ask before replacing a file.
    """
    suffixes = {f"{text} (*{suffix})": suffix for suffix, text in kinds.items()}
    first = next(iter(kinds))
    dialog = QFileDialog(parent, title, str(_folder() / (Path(name).stem + first)))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    while dialog.exec():
        path = Path(dialog.selectedFiles()[0])
        if path.suffix.lower() in kinds:
            dialog.deleteLater()
            return path
        # The name has an unknown suffix, as in "run 1.5", so ask again with the right one added.
        dialog.selectFile(f"{path.name}.{dialog.defaultSuffix()}")
    dialog.deleteLater()
    return None


def _folder() -> Path:
    return next((path.parent for path in recent()), Path.home())
