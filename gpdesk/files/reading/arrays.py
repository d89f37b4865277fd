"""Named arrays as tables: variables of the same length stand side by side."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpdesk.files.reading.choice import chosen
from gpdesk.files.reading.codes import find_suspects, without_codes
from gpdesk.files.reading.columns import read_columns
from gpdesk.files.reading.date_parts import with_joined_date
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.names import named
from gpdesk.files.reading.records import Doubt, Reading, Skipped
from gpdesk.files.reading.rows import Piece
from gpdesk.files.reading.survey import RawColumn
from gpdesk.gp.cancel import checkpoint
from gpdesk.gp.errors import InputError
from gpdesk.scene.cells import Cells
from gpdesk.scene.source import ReadOptions
from gpdesk.scene.table import Column, Table

_FLAT = 10  # a matrix with this many times more columns than rows holds its series as rows
_MOST_NAMES = 4  # in the name of a group
_PIECE = 20_000  # cells of text between checkpoints
_INPUT = re.compile(r"(?:.*\.)?(?:xs?|t|times?|dates?|x_?(?:\d+|data|train|test))", re.IGNORECASE)
_OUTPUT = re.compile(r"(?:.*\.)?(?:ys?|y_?(?:\d+|data|train|test))", re.IGNORECASE)


@dataclass(frozen=True)
class Variable:
    name: str
    array: NDArray[Any] | None = None
    obstacle: str = ""  # why it cannot be a column


def read_variables(found: Iterable[Variable], options: ReadOptions) -> Reading:
    variables = [flat for variable in found for flat in _flattened(variable)]
    skipped = tuple(
        Skipped(i, v.obstacle, v.name) for i, v in enumerate(variables, 1) if v.obstacle
    )
    groups = _groups({v.name: v.array for v in variables if v.array is not None})
    if not groups:
        why = f": {skipped[0].text} is {skipped[0].reason}" if skipped else ""
        raise InputError(f"The file holds no vector or matrix of numbers{why}.")
    if options.sheet is None:
        sheet = max(groups, key=lambda title: _worth(groups[title]))
    else:
        holders = (title for title, group in groups.items() if options.sheet in group)
        sheet = next(holders, None) or chosen(options.sheet, list(groups))

    columns, doubts = _columns(groups[sheet], options)
    return Reading(
        Table.of(*columns),
        sheets=tuple(groups) if len(groups) > 1 else (),
        sheet=sheet if len(groups) > 1 else None,
        skipped=skipped,
        skipped_count=len(skipped),
        suspects=find_suspects(columns),
        doubts=doubts,
    )


def _flattened(variable: Variable) -> Iterator[Variable]:
    """As vectors and matrices. Single values are settings, and are passed over."""
    name, array = variable.name, variable.array
    if array is None:
        yield variable
    elif array.dtype.names:
        for field in array.dtype.names:
            yield from _flattened(Variable(f"{name}.{field}".lstrip("."), array[field]))
    elif array.size > 1:
        if array.dtype.kind == "c":
            yield Variable(name, obstacle="an array of complex numbers")
        elif array.dtype.kind not in "biufMmSU":
            yield Variable(name, obstacle="neither numbers nor text")
        elif array.dtype.kind == "U" and not _is_unicode(array):
            yield Variable(name, obstacle="damaged text")
        elif array.squeeze().ndim > 2:
            yield Variable(name, obstacle="an array of more than two dimensions")
        else:
            yield Variable(name, array.squeeze())


def _is_unicode(texts: NDArray[Any]) -> bool:
    """NumPy takes any four bytes for a character, and makes broken strings of them."""
    codes = np.frombuffer(texts.tobytes(), f"{texts.dtype.byteorder}u4")
    return bool(codes.max(initial=0) <= sys.maxunicode)


def _groups(arrays: dict[str, NDArray[Any]]) -> dict[str, dict[str, NDArray[Any]]]:
    lengths = {len(array) for array in arrays.values() if array.ndim == 1}
    by_length: dict[int, dict[str, NDArray[Any]]] = defaultdict(dict)
    # MATLAB keeps no useful order, and the first of two columns is taken for x.
    for name in sorted(
        arrays, key=lambda n: bool(_OUTPUT.fullmatch(n)) - bool(_INPUT.fullmatch(n))
    ):
        array = arrays[name]
        if array.ndim == 2 and len(array) not in lengths:
            rows, columns = array.shape
            if columns in lengths or columns >= _FLAT * rows or rows == 2 < columns:
                array = array.T
        by_length[len(array)][name] = array
    return {_title(list(group)): group for group in by_length.values()}


def _title(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + (", …" if len(names) > _MOST_NAMES else "")


def _worth(group: dict[str, NDArray[Any]]) -> tuple[bool, int]:
    """Something to plot against something else, and then the most rows."""
    first = next(iter(group.values()))
    return len(group) > 1 or first.ndim > 1, len(first)


def _columns(
    group: dict[str, NDArray[Any]], options: ReadOptions
) -> tuple[list[Column], tuple[Doubt, ...]]:
    rows = len(next(iter(group.values())))
    check_shape(rows, sum(array.size // rows for array in group.values()))
    vectors: list[tuple[str, NDArray[Any]]] = []
    for name, array in group.items():
        if array.ndim == 1:
            vectors.append((name, array))
        else:
            vectors += [(name and f"{name} {i}", vector) for i, vector in enumerate(array.T, 1)]

    worded = [i for i, (_, vector) in enumerate(vectors) if vector.dtype.kind in "SU"]
    read, doubts = read_columns([_raw(*vectors[i]) for i in worded], options, None)
    from_text = dict(zip(worded, read, strict=True))
    columns = named([from_text.get(i) or _column(*vector) for i, vector in enumerate(vectors)])
    doubts = tuple(replace(d, columns=tuple(worded[i] for i in d.columns)) for d in doubts)
    return with_joined_date([without_codes(column, options.missing) for column in columns]), doubts


def _raw(name: str, vector: NDArray[Any]) -> RawColumn:
    def piece(start: int) -> Piece:
        checkpoint()
        part = vector[start : start + _PIECE]
        words = np.strings.decode(part, errors="replace") if part.dtype.kind == "S" else part
        texts = np.array([word.replace("\0", "").strip() for word in words.tolist()], object)
        return Piece(np.arange(len(texts)) + start + 1, lambda _: texts)

    return RawColumn(name, "", [piece(start) for start in range(0, len(vector), _PIECE)], 0)


def _column(name: str, vector: NDArray[Any]) -> Column:
    checkpoint()
    second = np.timedelta64(1, "s")
    if vector.dtype.kind == "M":
        since = vector.astype("M8[us]") - np.datetime64(0, "us")
        return Column(name, Cells.of(since / second), kind="date")
    if vector.dtype.kind == "m":
        return Column(name, Cells.of(vector.astype("m8[us]") / second), "s")
    return Column(name, Cells.of(vector))
