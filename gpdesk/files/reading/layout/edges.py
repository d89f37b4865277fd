"""Corrects where a table starts and ends, once the kinds of its columns are known."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from gpdesk.files.reading.layout.block import RowBlock
from gpdesk.files.reading.layout.header import Header, find_header
from gpdesk.files.reading.layout.rows import Row, RowSource
from gpdesk.files.reading.values.kinds import DATE, EMPTY, NUMBER, TEXT, VALUES, count_values
from gpdesk.files.reading.values.number_spelling import FLAG
from gpdesk.files.reading.values.shapes import shapes_of
from gpdesk.table.headers import Position, on_one_axis, position

_WHOLE = re.compile(r"\d{1,9}")
_BEFORE_DECIMALS = re.compile(r"^[-+]?\d*")
_YEARS = range(1800, 2200)
_FORMAT_ROWS = 10  # this many rows with equally many decimals show a fixed format
_LONGEST_LABEL = 30  # characters; a longer label in a row without values is a note
_WIDE = 5  # the fewest columns in a table that may be transposed


def settle_top(block: RowBlock, separator: str | None) -> None:
    """Moves header lines out of the block's first rows, and data rows from above into it."""
    rows = block.head
    leading = list(takewhile(lambda row: _misplaced(row, block), rows[:-1]))
    if len(leading) == 1 and _is_damaged(leading[0], block):
        leading = []
    while leading and _is_damaged(leading[-1], block) and not _is_setting(leading[-1], block):
        leading.pop()
    numeric = not block.header and (_names_are_numbers(rows) or _names_are_places(block))
    if not leading and (numeric or _names_are_years(block)):
        leading = rows[:1]
    if not leading and block.header and len(rows) > 1 and set(rows[0].cells) - {""} == {"-"}:
        leading = rows[:1]  # Dashes alone form a units row for columns without units.
    if leading:
        names = replace(leading[-1], kinds=re.sub(f"[^{EMPTY}]", TEXT, leading[-1].kinds))
        block.above += [*leading[:-1], names]
        del rows[: len(leading)]
        for part in rows, block.tail:  # drop repeats of a numeric header, which look like rows
            part[1:] = [row for row in part[1:] if row.cells != names.cells]

    found = list(takewhile(block.has_valueless, reversed(block.above)))
    rest = block.above[: len(block.above) - len(found)]
    header = find_header(rest, block.sample, separator)
    if found and header and all(header.names[1:]):
        rows[:0] = reversed(found)
    else:
        header = find_header(block.above, block.sample, separator)
    if header.repeats(block.fullest) and header.name_count() < block.fullest.name_count():
        header = replace(header, names=block.fullest.names)
    block.header = header


def settle_bottom(block: RowBlock, source: RowSource) -> dict[int, str]:
    """Removes totals, notes and a line that was cut short. Returns the reason for each line."""
    rows, reasons = block.ending, {}
    while len(rows) > 1 and (reason := _not_data(rows, block, source)):
        reasons[rows.pop().line] = reason
    return reasons


def transposed(block: RowBlock, *, only_with_names: bool) -> RowBlock | None:
    """The transposed table, if the block has a few long rows and no header, or else None."""
    rows = block.head
    if block.header or block.middle or len(rows) < 2:
        return None
    start = min(len(row.kinds) - len(row.kinds.lstrip(EMPTY)) for row in rows)
    named = all(row.kinds[start:].startswith(TEXT) for row in rows)
    first, reach = start + named, max(row.reach for row in rows)
    mixed = (len(set(row.kinds[first:]) & {*VALUES, TEXT}) > 1 for row in rows)
    if reach - start < _WIDE or any(mixed):
        return None
    if not (reach - first > len(rows) if named else len(rows) == 2 and not only_with_names):
        return None
    result = RowBlock([], Header(tuple(row.cells[start] for row in rows) if named else ()))
    for i in range(first, reach):
        cells = [row.cells[i] if i < len(row.cells) else "" for row in rows]
        result.add(Row.of(rows[0].line, cells, ""))
    return result


def _misplaced(row: Row, block: RowBlock) -> bool:
    """Whether the row looks like a header: it has words or dates in columns of numbers."""
    pairs = list(zip(block.form, row.kinds, strict=False))
    return bool(block.match(row).clashing) or pairs.count((NUMBER, DATE)) > 1


def _is_damaged(row: Row, block: RowBlock) -> bool:
    """Whether a first row with words in columns of values is damaged data rather than a header."""
    like = block.match(row)
    if not like.clashing:
        return False
    if block.header and block.has_marked_numbers(row):
        return True
    if block.header and all(block.header.names[1:]):
        reach = max(other.reach for other in block.sample[1:])
        # Counting only within the table's width ignores settings beside a row of units.
        within = count_values(row.kinds[:reach])
        return like.leads or (within > 0 and like.agreeing >= like.clashing)
    # Names may be whole numbers, but rarely fractions, dates or the labels of other rows.
    cells = zip(row.cells, row.kinds, strict=True)
    is_data = any(kind in VALUES and not _WHOLE.fullmatch(cell) for cell, kind in cells)
    recurs = any(r.cells[0] == row.cells[0] and not _misplaced(r, block) for r in block.sample)
    opens = like.leads or (like.opens and (is_data or recurs))
    return (opens and like.agreeing >= like.clashing) or block.has_damaged_numbers(row)


def _is_setting(row: Row, block: RowBlock) -> bool:
    """Whether the row starts with a word, although the table's rows start with a value."""
    return not (block.labelled or block.match(row).leads or block.has_marked_numbers(row))


def _names_are_years(block: RowBlock) -> bool:
    """Whether the first row has only years in order, and is more regular than the second."""
    if len(block.head) < 3:
        return False
    first, second = block.head[:2]
    steps, steps_below = _steps_between_years(first), _steps_between_years(second)
    even = len(steps) > 1 and len(set(steps)) == 1
    if not steps or (steps_below and not (even and len(set(steps_below)) > 1)):
        return False
    if block.header.name_count() >= first.reach == len(set(block.header.names) - {""}):
        return False  # the header already names every column
    return even or (not block.header and first.kinds[0] in (EMPTY, TEXT))


def _steps_between_years(row: Row) -> list[int]:
    pairs = zip(row.cells, row.kinds, strict=True)
    cells = [FLAG.sub("", cell) for cell, kind in pairs if kind in VALUES]
    if not all(_WHOLE.fullmatch(cell) and int(cell) in _YEARS for cell in cells):
        return []
    steps = [int(b) - int(a) for a, b in pairwise(cells)]
    return steps if all(step * steps[0] > 0 for step in steps) else []


def _names_are_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first row is a header of numbers, such as wavelengths or pandas' 0, 1, 2."""
    if len(rows) < 3:
        return False
    first, second = rows[:2]
    corner = first.kinds[0] in (EMPTY, TEXT) and second.kinds[0] != EMPTY
    cells = first.cells[corner : first.reach]
    if not cells or not all(map(_WHOLE.fullmatch, cells)):
        return False
    numbers = [int(cell) for cell in cells]
    counted = numbers == list(range(len(numbers)))
    rising = len(numbers) > 1 and all(a < b for a, b in pairwise(numbers))
    unlike = not any(map(_WHOLE.fullmatch, second.cells[corner:]))
    if not corner:
        return (counted or bool(_steps_between_years(first))) and len(numbers) > 2 and unlike
    return (counted and first.kinds[0] == EMPTY) or (rising and unlike)


def _names_are_places(block: RowBlock) -> bool:
    """Whether the first row holds times or doses in order, such as 0.5, 1, 2 or 5 min, 1 h.

    They must differ from the rows below by a unit or, after a label, by their decimals or steps.
    """
    first, *below = block.head[:_FORMAT_ROWS]
    corner = first.kinds[0] in (EMPTY, TEXT)
    own, *others = (row.cells[corner : row.reach] for row in (first, *below))
    places = _places(own)
    if len(below) < 2 or len(places) < 3 or any(a.value >= b.value for a, b in pairwise(places)):
        return False
    if transposed(block, only_with_names=True):  # The places will become a column.
        return False
    if places[0].unit:
        return not any(place.unit for cells in others for place in _places(cells))
    decimals, *usual = (
        {len(_BEFORE_DECIMALS.sub("", cell)) for cell in cells} for cells in (own, *others)
    )
    unlike = len(fixed := set().union(*usual)) == 1 and decimals != fixed
    regular = _is_regular(places) and not any(_is_regular(_places(cells)) for cells in others)
    return corner and (unlike or regular)


def _places(cells: Sequence[str]) -> list[Position]:
    """Empty unless every cell is a place along one axis."""
    places = [place for cell in cells if (place := position(cell))]
    return (len(places) == len(cells) and on_one_axis(places)) or []


def _is_regular(places: Sequence[Position]) -> bool:
    """Whether they go in equal steps or in equal ratios."""
    values = np.array([place.value for place in places])
    scales = (values, np.log(values)) if (values > 0).all() else (values,)
    return len(values) > 2 and any(np.allclose(np.diff(each, 2), 0) for each in scales)


def _not_data(rows: Sequence[Row], block: RowBlock, source: RowSource) -> str:
    """The reason why the last of the rows is not data, or an empty string if it is data."""
    last, before = rows[-1], rows[-_FORMAT_ROWS - 1 : -1]
    apart = last.line > before[-1].line + before[-1].span
    label = next((cell for cell in last.cells if cell), "")
    recurs = any(label in row.cells for row in before)
    # If the first row is labelled like a summary too, such labels are data.
    statistics = block.is_summary(block.head[0], among_labels=True)
    if block.is_summary(last, among_labels=not (recurs or statistics)):
        return "summary of the rows above"
    if source.unfinished and last.line == source.line_count and _is_cut(last, before, block):
        return "cut short"
    like = block.match(last)
    unlabelled = apart and not last.cells[0] and all(row.cells[0] for row in before)
    wordy = apart or not any(map(str.isdigit, label))
    worded = like.clashing and not like.leads and not block.labelled and wordy
    lone = len(last.cells) == 1 and all(len(row.cells) > 1 for row in before) and apart
    long = apart or len(label) > _LONGEST_LABEL or ":" in label
    note = last.kinds.strip(EMPTY) == TEXT and long and not recurs
    if unlabelled:
        return "stands apart and has no first cell, as a total does"
    return "below the table" if worded or lone or note else ""


def _is_cut(last: Row, before: Sequence[Row], block: RowBlock) -> bool:
    """Whether the last line ends early, as when a file is copied while it is being written."""
    if len(last.cells) < min(block.core, *(len(row.cells) for row in before)):
        return True
    at = len(last.cells) - 1
    if block.form[at] not in VALUES:
        return False
    if last.kinds[at] == TEXT:
        return bool(re.fullmatch(r"[-+\d.,:/ eET]+", last.cells[at]))
    cells = [FLAG.sub("", "".join(row.cells[at : at + 1])) for row in (*before, last)]
    *usual, shape = shapes_of(cells)
    endings = {re.sub(r"^[-+]?0*", "", shape) for shape in usual}
    ending = re.sub(r"^[-+]?0*", "", shape)
    fixed_format = len(usual) == _FORMAT_ROWS and len(endings) == 1
    unusual = fixed_format and bool(shape) and ending not in endings
    return unusual and endings.pop().startswith(ending)
