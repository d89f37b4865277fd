"""Goes through the lines once, and gathers the rows of each table."""

from collections import deque
from collections.abc import Sequence

from gpdesk.files.reading.aligned import widened
from gpdesk.files.reading.block import Block
from gpdesk.files.reading.header import find_header
from gpdesk.files.reading.kinds import TEXT, count_values
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.rows import SPACES, WIDE_SPACES, Pattern, Piece, Row, Source

_STRAY = 3  # so few rows may be an interruption of a table, and not a table
_MODEL = 32  # rows that show what the rest will be like
_LONGEST_GAP = 10_000  # lines without values that are remembered
_MOST_BLOCKS = 200  # beyond these, the smaller half is forgotten


class Finder:
    def __init__(self, source: Source) -> None:
        self.blocks: list[Block] = []
        self.blank_count = 0
        self.run_on: list[range] = []  # the further lines of rows that take several
        self._separator = source.separator
        self._aligned = source.separator in (SPACES, WIDE_SPACES)
        self._gap: deque[Row] = deque(maxlen=_LONGEST_GAP)  # since the last row of a table
        self._current: Block | None = None
        self._main: Block | None = None  # the last that was clearly a table

        for item in source.scan(self._pattern):
            if isinstance(item, Piece):
                self._take_piece(item)
            else:
                self._take_row(item)
        for block in self.blocks:
            block.review()

    def _pattern(self) -> Pattern | None:
        block = self._current
        if block is None or block.size < _MODEL:
            return None
        if any(row.shape not in block.asides for row in self._gap):
            return None
        rows = block.tail if len(block.tail) > _STRAY else block.head
        return Pattern(rows[-_MODEL:], block.asides)

    def _take_piece(self, piece: Piece) -> None:
        assert self._current
        self._current.add_piece(piece)
        self._gap.clear()
        self.blank_count += piece.blank_count
        check_shape(self._current.size, piece.width)

    def _take_row(self, row: Row) -> None:
        if row.span > 1:
            self.run_on.append(range(row.line + 1, row.line + row.span))
        block = self._current
        if block and not self._gap and row.measured and block.ending[-1:]:
            last = block.ending[-1]
            if row.kinds == last.kinds and TEXT not in row.kinds and block.size > _STRAY:
                block.add(row)  # the usual case, in short
                return
        if row.measured:
            self._take_measured(row)
        elif block and all(r.blank for r in self._gap) and block.has_valueless(row):
            block.add(row)
            self._gap.clear()
        else:
            self.blank_count += row.blank
            if not (row.blank and len(self._gap) > 1 and self._gap[-1].blank):
                self._gap.append(row)

    def _take_measured(self, row: Row) -> None:
        current, main = self._current, self._main
        if current and current.size > _STRAY and current.is_summary(row):
            return
        if main and current and main is not current and self._resumes(main, current, row):
            block = main
        elif current and (fitted := self._fitted(current, row)) and not self._parted(current):
            block, row = current, fitted
        else:
            block = self._open(row)
        if block is current and self._gap_is_damaged_rows(block):
            for damaged in self._gap:
                block.add(damaged)
        elif block is current:
            for aside in self._gap:
                block.pass_over(aside)
        block.add(row)
        self._gap.clear()
        self._current = block
        settings_in_a_table = main and not main.labelled and block.labelled
        if block.size > _STRAY or (block.header and not settings_in_a_table):
            self._main = block

    def _open(self, row: Row) -> Block:
        check_shape(columns=row.reach)
        above = list(self._gap)
        if self._current and self._current.size == 1 and TEXT in self._current.head[0].kinds:
            above = [*self._current.above[-_STRAY:], *self._current.head, *above]  # names?
        block = Block(above, find_header(above, [row], self._separator))
        if len(self.blocks) == _MOST_BLOCKS:
            largest = sorted(self.blocks, key=lambda b: b.value_count)[_MOST_BLOCKS // 2 :]
            self.blocks = sorted(largest, key=lambda b: b.head[0].line)
        self.blocks.append(block)
        return block

    def _fitted(self, block: Block, row: Row) -> Row | None:
        """The row as the block can take it, if it can."""
        if self._aligned and len(row.cells) < block.width:
            near = (r for r in block.ending[::-1][:_MODEL] if len(r.text.split()) >= block.width)
            placed = widened(row, next(near, block.head[0]), str(self._separator))
            if placed is None or block.likeness(placed).clashing:
                return None
            row = placed
        like = block.likeness(row)
        room = max(block.width, len(block.header.names))
        if self._separator is not None and count_values(row.kinds[room:]):
            return None  # its cells may have shifted
        if self._gap:
            worded = not all(r.blank for r in self._gap)
            unlike = like.clashing or (like.intruding and (worded or not block.header))
            shorter = len(row.cells) < block.width and not block.header
            elsewhere = count_values(row.kinds) and count_values(block.form) and not like.agreeing
            named = row.reach <= len(block.header.names) and all(block.header.names)
            if unlike or shorter or (elsewhere and not named):
                return None
        if like.clashing:
            fits = len(row.cells) == block.width and (like.leads or like.agreeing >= like.clashing)
            return row if fits else None
        return row

    def _resumes(self, main: Block, current: Block, row: Row) -> bool:
        like = main.likeness(row)
        if like.clashing or like.intruding or len(row.cells) != main.width or not like.agreeing:
            return False
        header = find_header(list(self._gap), main.sample, self._separator)
        if header and header.names == main.header.names:
            return True
        stray = current.size <= _STRAY and not (current.header and not current.labelled)
        return stray and not self._parted(main, current.above) and not self._parted(main)

    def _parted(self, block: Block, gap: Sequence[Row] | None = None) -> bool:
        """Whether the lines in the gap hold the header of another table."""
        gap = list(self._gap) if gap is None else gap
        if all(row.blank for row in gap):
            return False
        header = find_header(gap, block.sample, self._separator)
        if not header or header.names == block.header.names:
            return False
        names = set(header.names) - {""}
        if names & set(block.header.names) or (block.size <= _STRAY and not block.header):
            return True
        if len(names) < min(2, block.width) or self._gap_is_damaged_rows(block):
            return False
        # Between spaces, or after a #, any message of the right length looks like names.
        loose = self._aligned or block.width == 1 or header.rows[0].comment
        return not loose or any(row.blank for row in gap) or len(header.rows) > 1

    def _gap_is_damaged_rows(self, block: Block) -> bool:
        """A row of labels whose only number is damaged has no value to be known by."""
        if not (self._gap and block.header and TEXT in block.form):
            return False
        names = set(block.header.names + block.header.units) - {""}
        reach = len(block.form.rstrip("_"))
        return all(
            row.reach == reach and not (row.comment or row.rule) and names.isdisjoint(row.cells)
            for row in self._gap
        )
