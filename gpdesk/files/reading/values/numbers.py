"""Parses a column of numbers, and decides its decimal mark and which cells are damaged."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Mask
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.layout.rows import STORED
from gpdesk.files.reading.values.number_spelling import NOT_LONE, Style, number_spelling
from gpdesk.files.reading.values.profile import ColumnProfile
from gpdesk.files.reading.values.shapes import Stored

_PROVES = {".": Style.POINT, ",": Style.COMMA, STORED: Style.PLAIN}
_SAME_DIGITS = 0.02  # in log10: values that differ by under 5%, apart from a power of ten


@dataclass(frozen=True)
class NumberColumn:
    """A column of numbers whose decimal mark may still be unknown."""

    values: Array  # with the ambiguous mark in 1,234 or 1.234 taken as a decimal mark
    styles: NDArray[np.int8]
    counts: Counter[Style]
    unit: str  # written beside the numbers, as in "12%"
    sides: NDArray[np.int8]  # see `NumberSpelling`

    @classmethod
    def of(cls, profile: ColumnProfile, parsed_with: str) -> "NumberColumn":
        values = profile.parsed
        styles = (~np.isnan(values)).astype(np.int8)  # PLAIN or NONE
        fractional = (values != np.rint(values)) & (styles == Style.PLAIN)
        styles[fractional] = _PROVES[parsed_with]
        values = values.copy() if profile.groups else values
        spelt = [(g, s) for g in profile.groups if (s := number_spelling(g.shape))]
        units = Counter({"": int(np.count_nonzero(styles))})
        for group, spelling in spelt:
            if spelling.unit or not spelling.side:  # A limit may go without the others' unit.
                units[spelling.unit] += len(group.rows)
        unit = units.most_common(1)[0][0]
        if unit:
            styles[values != 0] = Style.NONE

        sides = np.zeros(len(values), np.int8)
        for group, spelling in spelt:
            checkpoint()
            texts = group.texts.tolist()
            numbers = np.array(spelling.values(texts))
            found = np.full(len(texts), spelling.style, np.int8)
            if spelling.style in NOT_LONE:
                found[np.abs(numbers) < 1] = NOT_LONE[spelling.style]  # 0,123 cannot be thousands
            found[[isinstance(text, Stored) for text in texts]] = Style.PLAIN
            if spelling.unit != unit and (spelling.unit or not spelling.side):
                found[numbers != 0] = Style.NONE
            values[group.rows], styles[group.rows] = numbers, found
            sides[group.rows] = spelling.side
        counts = Counter({style: int(np.count_nonzero(styles == style.value)) for style in Style})
        return cls(values, styles, counts, unit, sides)

    @property
    def decimal(self) -> str | None:
        """The decimal mark that most of the unambiguous cells show, or None if there are none."""
        points, commas = self.counts[Style.POINT], self.counts[Style.COMMA]
        if points or commas:
            return "." if points >= commas else ","
        return "," if self.counts[Style.DOTTED] else None

    def names_classes(self, filled: Mask) -> bool:
        """Whether its limits are labels, as in "<20", "20-40", ">40" or in "<65", "≥65"."""
        if not self.sides.any() or self.styles[self.sides == 0].any():
            return False
        below, above = self.values[self.sides < 0], self.values[self.sides > 0]
        meet = below.max(initial=-np.inf) >= above.min(initial=np.inf)
        return bool(meet or filled[self.sides == 0].any())

    @property
    def mixed(self) -> bool:
        return bool(self.counts[Style.POINT] and self.counts[Style.COMMA])

    @property
    def lone(self) -> Mask:
        """The cells whose value depends on the decimal mark."""
        return self._where(Style.LONE_POINT, Style.LONE_COMMA)

    @property
    def dotted(self) -> bool:
        """Whether it has numbers like 1.234.567, and none that show a decimal comma."""
        return bool(self.counts[Style.DOTTED]) and not self.counts[Style.COMMA]

    def customary_decimal(self, separator: str | None) -> str | None:
        """Guesses the decimal mark when no cell proves it. None if it stays unclear."""
        points, commas = self.counts[Style.LONE_POINT], self.counts[Style.LONE_COMMA]
        if points and commas:
            return None
        if commas:
            return "," if separator == ";" else "." if self._lone_marks_group() else None
        if points and separator == ";":
            return "," if self._lone_marks_group() else None
        return None if points and self._lone_marks_dwarfed() else "."

    def lost_their_point(self) -> bool:
        """Whether a spreadsheet took the decimal point for a thousands mark.

        It makes 50.026184 into 50.026.184 and 50.02491 into 5.002.491, so neighbours have nearly
        the same digits, and yet differ by a power of ten.
        """
        if not self.dotted:
            return False
        if self.counts[Style.POINT]:  # the spreadsheet leaves values below 1 intact
            return self.counts[Style.DOTTED] > 1
        sizes = np.abs(self.read(","))
        steps = np.diff(np.log10(sizes[(sizes > 0) & (sizes < np.inf)]))
        near = np.abs(steps - np.rint(steps)) < _SAME_DIGITS
        jumps = np.abs(steps) > 0.5
        return bool(jumps.any() and near[jumps].mean() > 0.5 and near.mean() > 0.5)

    def read(self, decimal: str) -> Array:
        """The values under this decimal mark, with NaN where a cell contradicts it."""
        if decimal == ".":
            wrong, thousands = [Style.COMMA, Style.DOTTED], Style.LONE_COMMA
        else:
            wrong, thousands = [Style.POINT], Style.LONE_POINT
        values = self.values
        if self.counts[thousands]:
            values = np.where(self._where(thousands), np.rint(values * 1000), values)
        if any(self.counts[style] for style in (Style.NONE, *wrong)):
            values = np.where(self._where(Style.NONE, *wrong), np.nan, values)
        return values

    def without_dots(self) -> Array:
        """The values, with NaN in every cell that may have lost its decimal point."""
        return np.where(self.lone, np.nan, self.read("."))

    def _lone_marks_group(self) -> bool:
        """Whether the ambiguous marks separate thousands, as in 1,200 in a column with 950."""
        plain = np.abs(self.values[self._where(Style.PLAIN)])
        lone = np.abs(self.values[self.lone])
        if not plain.any() or plain.max() >= 1000 or (plain != np.rint(plain)).any():
            return False
        return bool((np.rint(lone * 1000) % 10 == 0).any() or plain.max() > 10 * np.median(lone))

    def _lone_marks_dwarfed(self) -> bool:
        """Whether decimal points would make some cells implausibly small: 950, 1.020, 1.150."""
        plain = np.abs(self.values[self._where(Style.PLAIN)])
        return self._lone_marks_group() and plain.min() > 10 * np.abs(self.values[self.lone]).max()

    def _where(self, *styles: Style) -> Mask:
        return np.isin(self.styles, styles)
