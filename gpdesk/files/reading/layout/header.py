"""Finds the names and units among the lines above a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, zip_longest

from gpdesk.files.reading.layout import aligned
from gpdesk.files.reading.layout.rows import SPACES, WIDE_SPACES, Row
from gpdesk.files.reading.values.kinds import EMPTY, NUMBER, TEXT, VALUES, count_values
from gpdesk.files.reading.values.names import belongs_in_units_row, is_unit, unit_of
from gpdesk.files.reading.values.shapes import kinds_of

_TALLEST = 4  # the most rows in a header: groups, names, units and one more, such as "Avg"
_FARTHEST = 12  # the most lines between the names and the table
_MARKER = re.compile(r"(?:#+(?! of )|//|%(?= [a-z]))\s*(?=\S)")
_NUMBERED = re.compile(r"\W*([A-Za-z]+)[ _]?(\d{1,4})\b[\s:=,;.)-]+([^\W\d].*?)[\s,;]*")
_SECTION = re.compile(r"~[B-Z]|##\S[^=]*=")  # "~Curve" or "##TITLE=" starts a part of the file
_DATA_SECTION = "~A"  # in a LAS well log, the names follow this mark or stand just above it
_FIELD_FORMAT = re.compile(r"\d+[sdnSDN]|%?[AIFE]?\d+(?:\.\d+)?[sdfeg]|[AIFE]\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Header:
    """The names and units of a table's columns, and the rows that they came from."""

    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    def name_count(self) -> int:
        return sum(map(bool, self.names))

    def has_line(self, row: Row) -> bool:
        return any(row.cells == heading.cells for heading in self.rows)

    def repeats(self, other: "Header") -> bool:
        """Whether the two headers are the same, allowing either to lack some of the names."""
        if len(self.rows) - bool(self.units) == len(other.rows) - bool(other.units) == 1:
            return _lacks_at_most_half(self.names, other.names)
        return self.names == other.names


def _lacks_at_most_half(*names: Sequence[str]) -> bool:
    fewer, more = sorted(([name for name in each if name] for each in names), key=len)
    remaining = iter(more)  # an iterator, so that the names must come in the same order
    return 2 * len(fewer) >= len(more) and all(name in remaining for name in fewer)


@dataclass(frozen=True)
class _HeaderLine:
    """A line above the table that may be part of its header."""

    row: Row
    cells: list[str]  # one for each column
    apart: bool  # whether a blank line lies between it and the line below


def find_header(above: Sequence[Row], sample: Sequence[Row], separator: str | None) -> Header:
    """`sample` holds the first rows of the table. Remarks after some of them need no names."""
    plain = min(sample, key=lambda row: row.reach)
    header = _header_over(above, sample, separator)
    remarked = any(row.kinds[plain.reach :].startswith(TEXT) for row in sample)
    if not header and remarked and count_values(plain.kinds) > 1:
        header = _header_over(above, [replace(plain, cells=plain.cells[: plain.reach])], separator)
        return header if header.name_count() == plain.reach else Header()
    return header


def _header_over(above: Sequence[Row], sample: Sequence[Row], separator: str | None) -> Header:
    filled = sorted({i for row in sample for i, kind in enumerate(row.kinds) if kind != EMPTY})
    # The line nearest to the table comes first.
    lines = _candidates(above, sample, filled, separator)
    lines = [line for line, upper in zip_longest(lines, lines[1:]) if not _are_formats(line, upper)]
    for units, names in pairwise(lines):
        if _are_units(units.cells, names.cells, filled) and _are_names(names, filled):
            return _header(names, lines, filled, units)
    names_only = next((line for line in lines if _are_names(line, filled)), None)
    return _header(names_only, lines, filled) if names_only else Header()


def numbered_header(preamble: Iterable[Row], width: int, found: Header) -> Header:
    """Takes names from a list such as "Column 1: time", unless `found` is a real header."""
    lists: dict[str, dict[int, str]] = defaultdict(dict)
    entries = set()
    for row in preamble:
        if len(row.text) < 200 and (match := _NUMBERED.fullmatch(row.text)):
            lists[match[1]][int(match[2])] = match[3]
            entries.add((row.line, match[1]))
    for word, names in lists.items():
        # In a table of two columns, the list's last line may have been taken for the header.
        mistaken = found.rows and (found.rows[-1].line, word) in entries
        if width > 1 and list(names) == list(range(1, width + 1)) and (mistaken or not found):
            return Header(tuple(names.values()))
    return found


def _candidates(
    above: Sequence[Row], sample: Sequence[Row], filled: list[int], separator: str | None
) -> list[_HeaderLine]:
    lines: list[_HeaderLine] = []
    apart = outside = False
    for row in islice(reversed(above), _FARTHEST):
        if row.blank or row.rule:
            apart |= row.blank
            continue
        if _SECTION.match(row.text) or (outside and not row.comment):
            break
        outside |= row.text.startswith(_DATA_SECTION)
        cells = _cells(row, sample, filled, separator)
        kinds = kinds_of(cells) if row.comment else row.kinds
        over_units = kinds[:1] == TEXT and bool(lines) and all(map(is_unit, lines[-1].cells))
        numbered = over_units and len(cells) == len(lines[-1].cells) > 2  # as in "time,1,2"
        if any(cells) and (kinds.count(TEXT) > count_values(kinds) or numbered):
            lines.append(_HeaderLine(row, cells, apart))
            apart = False
        elif lines:
            break
        if len(lines) == _TALLEST:
            break
    return lines


def _cells(row: Row, sample: Sequence[Row], filled: list[int], separator: str | None) -> list[str]:
    if separator in (SPACES, WIDE_SPACES):
        return aligned.headings(row, sample, separator)
    cells = list(row.cells)
    if row.comment and (marker := _MARKER.match(cells[0])):
        cells[0] = cells[0][marker.end() :]
    width = filled[-1] + 1 if filled else 0
    if separator is None or not filled:
        return cells
    if len(cells) == width + 1 and cells[0] in ("#", _DATA_SECTION) and cells[-1]:
        return cells[1:]
    if len(cells) == 1 < width and (words := aligned.headings(row, sample, SPACES)) and row.comment:
        return words if all(words) else cells
    named = [cell for cell in cells if cell]
    if separator == "\t" and len(named) == len(filled) < max(width, row.reach):
        in_order = dict(zip(filled, named, strict=True))  # extra tabs may only be padding
        if not all(i < len(cells) and cells[i] for i in filled):
            return [in_order.get(i, "") for i in range(width)]
    if len(cells) == width - 1 and all(cells) and _has_row_names(row, sample, width):
        return ["", *cells]
    return cells


def _has_row_names(header: Row, sample: Sequence[Row], width: int) -> bool:
    """Whether the first column holds row names, for which R writes no heading."""
    if any(row.reach < width for row in sample) or header.comment:
        return False
    quoted = header.text.startswith('"') and sample[0].text.startswith('"')
    counted = aligned.counts_rows(sample) and sample[0].cells[0] in ("0", "1")
    labelled = counted or sample[0].kinds[0] == TEXT
    return quoted or (width > 2 and labelled and sample[0].kinds[width - 1] in VALUES)


def _are_formats(line: _HeaderLine, upper: _HeaderLine | None) -> bool:
    """Whether the line gives field widths, such as "8s" or "F6.2", below a full row of names."""
    formats = all(_FIELD_FORMAT.fullmatch(cell) for cell in line.cells if cell)
    return formats and upper is not None and len(set(upper.cells) - {""}) >= line.row.reach


def _are_units(cells: list[str], names: list[str], filled: list[int]) -> bool:
    given = [cell for cell in cells if cell]
    if given == cells[:1]:  # "[Data]" is the title of a section
        return is_unit(unit := unit_of(cells[0])) or not unit
    # Count the numbers that stand to the right of the table.
    settings = kinds_of(cells)[max(filled, default=0) + 1 :].count(NUMBER)
    known = sum(map(belongs_in_units_row, given)) + settings
    # If the row above names every column, it is enough to recognise a third of the units.
    complete = len(set(names) - {""}) >= len(cells)
    return 2 * known > len(given) or (complete and known > 1 and 3 * known >= len(given))


def _are_names(line: _HeaderLine, filled: list[int]) -> bool:
    given = [cell for cell in line.cells if cell]
    if given[0].endswith((":", "=")) and not given[-1].endswith(":"):
        return False  # a setting and its value
    covered = sum(bool(line.cells[i]) for i in filled if i < len(line.cells))
    # A single cell is a title, unless it names one of just two columns.
    if len(given) == 1 < len(filled):
        return covered == 1 and len(filled) == 2 and len(line.cells) > 1 and not line.apart
    return 2 * covered >= len(filled) or _are_merged(line, filled)


def _are_merged(line: _HeaderLine, filled: list[int]) -> bool:
    """Whether each name after x's spans several columns, as in "dose,control,,,treated,,"."""
    named = "".join("n" if i < len(line.cells) and line.cells[i] else "-" for i in filled)
    return not line.apart and bool(re.fullmatch("n(n-+){2,}", named))


def _header(
    names: _HeaderLine,
    lines: list[_HeaderLine],
    filled: list[int],
    units: _HeaderLine | None = None,
) -> Header:
    used, cells = [names], names.cells
    at = lines.index(names) + 1
    if at < len(lines) and not lines[at].apart and _needs(names, lines[at], filled):
        used, cells = [lines[at], names], _joined(lines[at].cells, cells)
    if units is None:
        return Header(tuple(cells), (), tuple(line.row for line in used))
    rows = tuple(line.row for line in (*used, units))
    return Header(tuple(cells), tuple(map(unit_of, units.cells)), rows)


def _needs(lower: _HeaderLine, upper: _HeaderLine, filled: list[int]) -> bool:
    """Whether the lower header row needs the upper one to tell the columns apart."""
    names = [lower.cells[i] if i < len(lower.cells) else "" for i in filled]
    groups = [upper.cells[i] if i < len(upper.cells) else "" for i in filled]
    if not any(groups[1:]) or upper.row.comment or groups[0].endswith(":"):
        return False
    given = [name for name in names if name]
    # A column may have its name in the upper row only, as an index column often does.
    unnamed = any(group and not name for group, name in zip(groups, names, strict=True))
    coded = all(groups) and not any(name[0].isalpha() for name in given)
    return len(set(given)) < len(given) or unnamed or coded


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """Prefixes names with their group, which a merged cell gives only in its first column."""
    counts = Counter(names)
    joined, last = [], ""
    for group, name in zip_longest(groups, names, fillvalue=""):
        last = group or last
        joined.append(f"{last if name and counts[name] > 1 else group} {name}".strip())
    return joined
