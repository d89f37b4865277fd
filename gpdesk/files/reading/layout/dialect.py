"""Finds the separator of a text, and splits its lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from gpdesk.cancel import checkpoint
from gpdesk.files.reading.layout.rows import SPACES, WIDE_SPACES, Row
from gpdesk.files.reading.limits import MAX_COLUMNS, check_shape
from gpdesk.files.reading.values.kinds import TEXT, VALUES, count_values
from gpdesk.files.reading.values.shapes import shapes_of

# A quote that stays open for more lines than this is taken as a stray character.
MOST_LINES_IN_A_ROW = 100

_MARKS = ("\t", ";", ",", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# WORD matches one cell between spaces; quoted text, dates, times and limits may hold spaces too.
# Fortran writes stars for a number that is too wide, and they may touch the number before them.
WORD = re.compile(
    rf'"(?:[^"]|"")*"(?!\S)|(?:\d\d? {_MONTH}|{_MONTH} +\d\d?,?) \d{{4}}(?!\S)'
    r"|\d\d?:[\d:.]+ [AP]M(?!\S)|[-+.\d]+(?=\*{4})|(?<=\s)[<>≤≥]=? [-+.]?\d\S*|[^ \t]+"
)
PHRASE = re.compile(r"[^ \t]+(?: [^ \t]+)*")
_REMARK = re.compile(r"([-+\d\s.,;:/eE]*\d)\s+#[^,;\t]*")  # numbers, then a # comment
_EXCEL_TEXT = re.compile(r'(?<![^,;\t])="')  # ="007"

_WINDOW = 3000  # bytes sampled at the start, the middle and the end
_FEWEST_LINES = 6  # each sample has at least this many lines, however long they are
_RAGGED = 0.75  # the weight of a line with an unusual number of cells
_LABELLED = 0.2  # the weight of a line that starts with a letter, as a preamble's lines do
_HEADED = 1.5  # multiplies the score of a separator that also splits the header


def split_rows(lines: Sequence[str], separator: str, first_line: int = 1) -> Iterator[Row]:
    at = 0
    while at < len(lines):
        checkpoint()
        text, span = lines[at], 1
        body = remark[1] if "#" in text and (remark := _REMARK.fullmatch(text)) else text
        if separator in (SPACES, WIDE_SPACES):
            words = (WORD if separator == SPACES else PHRASE).findall(body)
            cells = [_unquoted(word) for word in words] if '"' in body else words
        elif not separator:
            cells = [_unquoted(body.strip())]
        elif '"' in body:
            cells, span = _quoted_cells(lines[at : at + MOST_LINES_IN_A_ROW], separator)
        else:
            cells = body.split(separator)
        yield Row.of(first_line + at, [cell.strip() for cell in cells], text, span)
        at += span


def _unquoted(word: str) -> str:
    return word[1:-1].replace('""', '"') if len(word) > 1 and word[0] == word[-1] == '"' else word


def _quoted_cells(lines: Sequence[str], separator: str) -> tuple[list[str], int]:
    """The cells of the first row, and the number of lines that it takes."""
    first = _EXCEL_TEXT.sub('"', lines[0]) if '="' in lines[0] else lines[0]
    try:
        if first.count('"') % 2 == 0:
            return next(csv.reader([first], delimiter=separator, skipinitialspace=True)), 1
        ended = (f"{line}\n" for line in lines)
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
        return next(reader), reader.line_num
    except csv.Error:
        return first.split(separator), 1


def find_separator(text: bytes, *, commas_are_decimal: bool = False) -> str:
    """The separator that puts most digits into numbers and dates, in lines of equal width."""
    lines = _sample(text)
    if lines[1:] and (declared := _DECLARED.fullmatch(lines[0])):
        return declared[1]
    marks = [mark for mark in _MARKS if any(mark in line for line in lines)]
    check_shape(columns=max((line.count(mark) + 1 for line in lines for mark in marks), default=1))
    check_shape(columns=max(len(line.split(None, MAX_COLUMNS)) for line in lines))
    spaces = [space for space in (SPACES, WIDE_SPACES) if any(space in line for line in lines)]
    candidates = [*marks, *(spaces or [SPACES] * ("\t" in marks)), ""]
    rows = {mark: list(split_rows(lines, mark)) for mark in candidates}
    scores = {mark: _score(rows[mark], mark) for mark in candidates}
    best = max(candidates, key=scores.__getitem__)  # a tie goes to the earlier candidate
    if not scores[best]:
        return next((mark for mark in marks if all(mark in line for line in lines if line)), "")
    # Lines such as "1,5" are two columns, unless the caller or a cell like "1,05" says otherwise.
    tied = best == "," and scores[""] == scores[best]
    if tied and (commas_are_decimal or any(re.search(r",0\d", line) for line in lines)):
        return ""
    return best


def _sample(text: bytes) -> list[str]:
    lines: list[str] = []
    end = 0
    for wanted in (0, len(text) // 2, len(text) - _WINDOW):
        start = max(end, text.rfind(b"\n", 0, max(wanted, 0)) + 1)
        end = start + _WINDOW
        for _ in range(_FEWEST_LINES):
            end = text.find(b"\n", end) + 1 or len(text)
        lines += text[start:end].decode().removesuffix("\n").split("\n")
    return lines


def _score(rows: list[Row], separator: str) -> float:
    measured = [row for row in rows if count_values(row.kinds) and not row.comment]
    widths = Counter(len(row.cells) for row in measured if len(row.cells) > 1 or not separator)
    if not widths:
        return 0
    width = widths.most_common(1)[0][0]
    score = sum(
        _share_understood(row, separator)
        * (1 if len(row.cells) == width else _RAGGED)
        * (_LABELLED if row.text.lstrip(' "')[:1].isalpha() else 1)
        for row in measured
    )
    return score * (_HEADED if _headed(rows, separator, width) else 1)


def _share_understood(row: Row, separator: str) -> float:
    """The share of the line's digits that lie in numbers and dates."""
    checkpoint()
    digits = [shape.count("0") for shape in shapes_of(row.cells)]
    inside = sum(count for count, kind in zip(digits, row.kinds, strict=True) if kind in VALUES)
    share = inside / max(sum(digits), 1)
    if separator in (SPACES, WIDE_SPACES) and TEXT in row.kinds:
        # Splitting at spaces finds a number in "Run 1", which must not outscore the real separator.
        if "\t" in row.text and not re.search(r"\d {2,}[-+.\d]", row.text):
            return 0
        if re.search("[,;|]", row.text):
            return share / 2
    return share


def _lists_names(row: Row, width: int) -> bool:
    return row.kinds == TEXT * width and ", " not in row.text


def _headed(rows: list[Row], separator: str, width: int) -> bool:
    """Whether the line above the longest run of measurements has a name for each column."""
    runs = [list(run) for measured, run in groupby(rows, lambda row: row.is_data) if measured]
    first = max(runs, key=len)[0].line
    *farther, above = [row for row in rows if row.line < first][-3:] or [Row.of(0, [], "")]
    if separator == "," and any(_lists_names(row, width) for row in farther):
        return True  # the names stand above a ruled line, or a line such as "[Data]"
    if above.blank:
        return False
    if separator in (SPACES, WIDE_SPACES):
        return len(above.text.split()) > 1
    if not separator:
        return not above.comment and not re.search(r"[\t;|]|,\S|:|^\W", above.text)
    # The rows may stop short of the last names, such as that of a column for comments.
    longer = above.reach > width and _lists_names(above, len(above.cells))
    return len(above.cells) == width or above.reach == width or longer
