"""Lists the tables in a text or a worksheet, and reads the chosen one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpdesk.errors import InputError
from gpdesk.files.reading.layout import edges, packing
from gpdesk.files.reading.layout.block import RowBlock
from gpdesk.files.reading.layout.finder import BlockFinder
from gpdesk.files.reading.layout.header import Header, numbered_header
from gpdesk.files.reading.layout.rows import Chunk, Row, RowSource
from gpdesk.files.reading.layout.skipped import with_skipped
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.records import Reading
from gpdesk.files.reading.values.ambiguities import listed
from gpdesk.files.reading.values.columns import read_columns
from gpdesk.files.reading.values.kinds import DATE, TIME, count_values
from gpdesk.files.reading.values.names import split_unit
from gpdesk.files.reading.values.profile import RawColumn
from gpdesk.table.source import ReadOptions

_SETTINGS = 0.1  # scales down the score of a block that may be a list of settings
_FEWEST_UNNAMED = 5  # the rows that a table without a header needs to be offered
_PREAMBLE = 300  # lines above the table that are searched for a numbered list of names
_DATE_WORD = re.compile(r"date|datum|day|fecha|data|tag", re.IGNORECASE)
_CLOCK_WORD = re.compile(
    r"time(?:stamp| of day)?|(?:uhr)?zeit|heure|h?ora|hour|tijd|tid|clock|local|utc|gmt|"
    r"[cemp][sd]t|hh:mm(?::ss)?|[\W_]",
    re.IGNORECASE,
)


class FoundTables:
    """The tables in one text or worksheet. `best` is the one to read by default."""

    def __init__(self, source: RowSource, *, pasted: bool = False) -> None:
        self._source = source
        self._pasted = pasted
        self.headings: tuple[str, ...] = ()  # set if one line of names is all that there is
        self._finder = BlockFinder(source)
        blocks = self._finder.blocks or self._words_only()
        for block in blocks:
            edges.settle_top(block, source.separator)
        self.best = max(blocks, key=_weight, default=None)
        packing.refuse_packed_rows(self._finder.records, self.best)
        offered = [block for block in blocks if block is self.best or is_table(block)]
        self.tables = {f"table {i}": block for i, block in enumerate(offered, 1)}

    def read(self, block: RowBlock, options: ReadOptions) -> Reading:
        source = self._source
        packing.refuse_plate_blocks(self._finder.blocks, block, source.separator)
        transposed = edges.transposed(block, only_with_names=self._pasted)
        reasons = {} if transposed else edges.settle_bottom(block, source)
        _refuse_split_decimals(block, source.separator)
        chunks = block.chunks()
        raws = self._raw_columns(transposed or block, transposed.chunks() if transposed else chunks)
        unused = _unused(raws, block)
        raws = [raw for raw in raws if raw.index not in unused]
        reading = read_columns(raws, options, source.separator)
        if unused:
            warning = f"Columns without any value are left out: {listed([*unused.values()])}."
            reading = replace(reading, warnings=(*reading.warnings, warning))
        others = {name: _lines(other) for name, other in self.tables.items() if other is not block}
        return with_skipped(reading, source, self._finder, block, chunks, others, reasons)

    def _words_only(self) -> list[RowBlock]:
        """Finds a table of words alone, which differs from prose in having rows of equal width."""
        rows = (r for r in self._source.scan(lambda: None) if isinstance(r, Row) and not r.blank)
        if (first := next(rows, None)) is None:
            return []
        if not self._pasted and re.search(r"\d\.\d", first.text):
            return []  # the first line has numbers in an unknown form, so it is no header
        block = RowBlock([] if self._pasted else [first], Header())
        if self._pasted:
            block.add(first)
        for row in rows:
            if not self._pasted and not len(row.cells) == first.reach > 1:
                return []
            block.add(row)
        if not block.size and first.reach > 1:
            self.headings = tuple(filter(None, first.cells))
        return [block] if block.size else []

    def _raw_columns(self, block: RowBlock, chunks: Sequence[Chunk]) -> list[RawColumn]:
        width = max(1, len(block.header.names), *(chunk.width for chunk in chunks))
        check_shape(block.size, width)
        first = block.head[0].line
        preamble = map(self._source.row, range(max(1, first - _PREAMBLE), first))
        header = numbered_header(preamble, width, block.header)
        names, units = ([*words, *[""] * width] for words in (header.names, header.units))
        raws = [RawColumn(names[i], units[i], chunks, i) for i in range(width)]
        if not self._pasted:
            raws = [raw for raw in raws if raw.name or not raw.is_empty()] or raws[:1]
        return _with_clocks(raws, block)


def is_table(block: RowBlock) -> bool:
    """Whether it is more than a few stray lines or a list of settings."""
    enough = len(block.head) >= (2 if block.header else _FEWEST_UNNAMED)
    return enough and count_values(block.form) > block.labelled and not _is_settings(block)


def _is_settings(block: RowBlock) -> bool:
    return block.labelled and (not block.header or count_values(block.form) < 2)


def _weight(block: RowBlock) -> float:
    weight = (block.value_count + 1) * (2 if block.header else 1)
    return weight * _SETTINGS if _is_settings(block) else weight


def _lines(block: RowBlock) -> range:
    last = block.ending[-1].line if block.ending else int(block.middle[-1].lines[-1])
    return range((*block.header.rows, *block.head)[0].line, last + 1)


def _unused(raws: Sequence[RawColumn], block: RowBlock) -> dict[int, str]:
    """The headings of the empty columns to drop, if the header is longer than every row.

    Under any other header, empty columns are kept, since the user may fill them in later.
    """
    if not any(block.header.names[max(len(row.cells) for row in block.head) :]):
        return {}
    empty = {raw.index: f"{raw.name} {raw.unit}" for raw in raws if raw.is_empty()}
    return empty if len(empty) < len(raws) else {}


def _with_clocks(raws: list[RawColumn], block: RowBlock) -> list[RawColumn]:
    """Joins each column of dates to the column of their times."""
    kinds = dict(enumerate(block.form))
    dates = [raw for raw in raws if kinds.get(raw.index) == DATE]
    clocks = [raw for raw in raws if kinds.get(raw.index) == TIME]
    joined: dict[int, RawColumn | None] = {}
    for date in dates:
        if any(":" in "".join(row.cells[date.index : date.index + 1]) for row in block.sample):
            continue
        free = (raw for raw in clocks if raw.index not in joined and _tells_time_of(raw, date))
        # Take the nearest column of times. The 0.1 breaks a tie in favour of the one on the right.
        if clock := min(free, key=lambda raw: abs(raw.index - date.index - 0.1), default=None):
            name = " ".join(filter(None, (split_unit(raw.name)[0] for raw in (date, clock))))
            joined[date.index] = replace(date, name=name, unit="", clock_index=clock.index)
            joined[clock.index] = None
    return [kept for raw in raws if (kept := joined.get(raw.index, raw))]


def _tells_time_of(clock: RawColumn, date: RawColumn) -> bool:
    """Whether the names pair up: "Start time" goes with "Start date", but "Lap time" does not."""
    rest = _CLOCK_WORD.sub("", split_unit(clock.name)[0])
    own = _CLOCK_WORD.sub("", _DATE_WORD.sub("", split_unit(date.name)[0]))
    return rest.lower() in ("", own.lower())


def _refuse_split_decimals(block: RowBlock, separator: str | None) -> None:
    """Refuses rows such as 1,5,2,25, where commas are both separators and decimal marks."""
    if separator != "," or not block.header:
        return
    named = len(block.header.rows[0].cells)
    row = block.head[0]
    digits_only = all(re.fullmatch(r"[-\d,]+", row.text) for row in block.sample)
    if digits_only and 1 < named < row.reach <= 2 * named:
        raise InputError(
            f"Line {row.line} has {row.reach} cells below {named} names: if commas are also"
            " its decimal marks, save the file with semicolons between the cells."
        )
