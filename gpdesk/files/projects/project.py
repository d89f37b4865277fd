"""Projects: a zip of one JSON document, and each column as raw little-endian numbers.

docs/reference/projects.md describes the format. Loading builds plain values and runs nothing.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

import numpy as np

from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.files.atomic import replacing
from gpdesk.files.projects import records
from gpdesk.files.projects.migrations import migrate
from gpdesk.gp.model import Model
from gpdesk.scene.answers.places import MAX_POINTS
from gpdesk.scene.scene import Scene
from gpdesk.scene.trained import Trained
from gpdesk.scene.view import View
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Table, Use
from gpdesk.table.zones import Zone

SUFFIX = ".gpdesk"
VERSION = 2
MAX_BYTES = 16 * 2**30
_MAX_DOCUMENT = 2**30  # bytes; the document can be large because it holds the category labels
_MAX_PIXELS = 100_000  # curves are computed every few pixels, so a huge view exhausts memory
_MAX_COMPONENTS = 32  # Each model in a mixture costs a fit, and no search keeps nearly this many.
_DOCUMENT = "project.json"
_COMPRESSIONS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_TYPES = {"f8": float, "c16": complex, "i1": np.int8}

Fingerprint = tuple[int, ...]


@dataclass(frozen=True)
class Project:
    """Everything that is saved in a project file."""

    scene: Scene
    view: View | None = None
    trained: Trained | None = None  # for the shown response
    others: tuple[Trained | None, ...] = ()  # for the other responses in order, or empty for none

    def __post_init__(self) -> None:
        if self.view and not self.view.resolvable:
            raise ValueError("The view has no extent.")
        for response, trained in zip(self.scene.responses, self.results, strict=True):
            own, found = response.model, trained.model if trained else response.model
            if found.automatic != own.automatic or (not own.automatic and found.names != own.names):
                raise ValueError("The trained hyperparameters belong to another model.")
            if trained and any(len(step) != len(own.hyperparameters) for step in trained.path):
                raise ValueError("The training path belongs to another model.")

    @classmethod
    def of(cls, scene: Scene, view: View | None, results: Sequence[Trained | None]) -> "Project":
        at = scene.shown
        return cls(scene, view, results[at], (*results[:at], *results[at + 1 :]))

    @property
    def results(self) -> tuple[Trained | None, ...]:
        """What training found for each response."""
        others, at = self.others or (None,) * (len(self.scene.responses) - 1), self.scene.shown
        return *others[:at], self.trained, *others[at:]


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(path: Path, project: Project, *, private: bool = False) -> None:
    """Only a `private` copy, which never leaves this computer, holds the data file's full path."""
    if not private:
        project = replace(project, scene=_with_paths(project.scene, partial(_relative, path)))
    names: dict[Cells, str] = {}  # Columns that pins share with the scene are stored once.

    def name_of(cells: Cells) -> str:
        return names.setdefault(cells, f"cells/{len(names)}.{cells.dtype.str[1:]}")

    document = {"format": "gpdesk", "version": VERSION} | records.write(project, name_of)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1), zipfile.ZIP_DEFLATED)
        for cells, name in names.items():
            checkpoint()
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(cells.array.astype(cells.dtype.newbyteorder("<"), copy=False).data)


def load(path: Path) -> Project:
    try:
        with path.open("rb") as stream:
            project = _read(stream)
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror or error}.") from None
    return replace(project, scene=_with_paths(project.scene, partial(_absolute, path)))


def fingerprint(path: Path) -> Fingerprint:
    """The archive's checksums, which change only with its content. Empty if it is unreadable."""
    try:
        with zipfile.ZipFile(path) as archive:
            return tuple(member.CRC for member in archive.infolist())
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return ()


def _with_paths(scene: Scene, change: Callable[[str], str]) -> Scene:
    if scene.source and scene.source.path:
        scene = replace(scene, source=replace(scene.source, path=change(scene.source.path)))
    if lesson := scene.lesson:
        steps = (replace(step, scene=_with_paths(step.scene, change)) for step in lesson.steps)
        scene = replace(scene, lesson=replace(lesson, steps=tuple(steps)))
    return scene


def _relative(project: Path, data: str) -> str:
    """The data file's path relative to the project, or only its name where that protects privacy.

    A relative path through the top of a drive, or above the home folder, reveals the full path.
    """
    folder = _folder(project)
    file = folder / data
    shared = next((each for each in file.parents if folder.is_relative_to(each)), None)
    home = Path(os.path.realpath(Path.home()))
    if shared is None or shared in (shared.parent, *home.parents):
        return file.name
    return Path(os.path.relpath(file, folder)).as_posix()


def _absolute(project: Path, stored: str) -> str:
    """Resolve a stored path. If it is absolute on another operating system, use only its name."""
    if PureWindowsPath(stored).anchor and not Path(stored).is_absolute():
        stored = PureWindowsPath(stored).name
    return os.path.normpath(_folder(project) / stored)


def _folder(project: Path) -> Path:
    return Path(os.path.realpath(project)).parent


def _read(stream: BinaryIO) -> Project:
    try:
        with zipfile.ZipFile(stream) as archive:
            project = _unpack(archive)
        _check_scene(project.scene, project.view)
        for trained in filter(None, project.results):
            _check_mixture(trained.model, project.scene.measurements)
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # from the archive
        *(ValueError, LookupError, TypeError, AttributeError, OverflowError),  # from its content
    ):
        raise InputError("It is damaged, or is not a gpdesk project.") from None
    return project


def _check_scene(scene: Scene, view: View | None) -> None:
    if view and max(view.width, view.height) > _MAX_PIXELS:
        raise ValueError("not a view")
    pinned = (pin.recipe.measurements.table for pin in scene.pins)
    for table in *(each.table for each in scene.each), *pinned:
        _check_cells(table)
    if scene.where and scene.where.file is not None:
        _check_cells(scene.where.file)
    if scene.where and not 0 <= scene.where.count <= MAX_POINTS:
        raise ValueError("not a grid")
    if len(set(scene.results)) < len(scene.responses):
        raise ValueError("a response twice")
    if any(own.model.others for own in scene.responses):
        raise ValueError("a mixture is a result, and cannot be set")
    for pin in scene.pins:
        _check_mixture(pin.recipe.model, pin.recipe.measurements)
    for step in scene.lesson.steps if scene.lesson else ():
        _check_scene(step.scene, step.view)


def _check_mixture(mixture: Model, measurements: Measurements) -> None:
    if not (mixture.automatic or mixture.others):
        return
    if len(mixture.components) > _MAX_COMPONENTS:
        raise InputError(f"It is damaged: it blends more than {_MAX_COMPONENTS} models.")
    count, levels = len(measurements.roles.x), measurements.levels
    numbers = {j for j in range(count) if not (levels and levels[j])}
    for model in (component.model for component in mixture.components):
        if model.automatic != mixture.automatic or not model.automatic:
            raise ValueError("not a mixture")
        fits = model.kernel.least_inputs <= count and set(model.log_inputs) <= numbers
        if not fits or model.bound(count, levels).names != model.names:
            raise InputError("It is damaged: its model was chosen for other inputs.")


def _check_cells(table: Table) -> None:
    uses = table.uses.array
    if uses.dtype != np.int8 or not 0 <= uses.min(initial=0) <= uses.max(initial=0) < len(Use):
        raise ValueError("unknown uses")
    for index, column in enumerate(table.columns):
        types = (float, complex) if column.kind == "number" else (float,)
        if column.cells.dtype not in types or column.scaling.factor <= 0:
            raise ValueError("not a column")
        if column.limit_count and not np.isin(column.entries.imag, (-1, 0, 1)).all():
            raise ValueError("unknown sides")
        Zone.parse(column.zone)
        codes = column.values
        if column.levels and column.kind != "category":
            raise ValueError("levels of numbers")
        if column.kind == "category" and ((codes < 0) | (codes >= len(column.levels))).any():
            raise ValueError("unknown levels")
        if column.formula and not _can_be_computed(table, index):
            raise ValueError("not a formula")


def _can_be_computed(table: Table, index: int) -> bool:
    try:
        sources = table.sources(index)
    except InputError:
        return False
    text = any(table.columns[i].kind == "category" for i in (index, *sources))
    return not text and all(i < index or not table.columns[i].formula for i in sources)


def _unpack(archive: zipfile.ZipFile) -> Project:
    if any(member.compress_type not in _COMPRESSIONS for member in archive.infolist()):
        raise ValueError("another compression")
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_BYTES or archive.getinfo(_DOCUMENT).file_size > _MAX_DOCUMENT:
        raise InputError(f"It is larger than the limit of {MAX_BYTES // 2**30} GB, unpacked.")
    document = json.loads(archive.read(_DOCUMENT))
    if document["format"] != "gpdesk":
        raise ValueError("another format")
    if document["version"] > VERSION:
        raise InputError(
            f"It was saved by a newer gpdesk (format {document['version']}; "
            f"this one reads up to {VERSION}). Update gpdesk to open it."
        )
    loaded: dict[str, Cells] = {}

    def cells_of(name: str) -> Cells:
        checkpoint()
        if name not in loaded:
            code = name.rpartition(".")[2]
            loaded[name] = Cells.of(np.frombuffer(archive.read(name), f"<{code}"), _TYPES[code])
        return loaded[name]

    migrate(document)
    project: Project = records.read(Project, document, cells_of)
    return project
