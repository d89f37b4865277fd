"""The result of reading a file: the table, what was left out, and questions for the user."""

from dataclasses import dataclass, replace

from gpdesk.errors import InputError
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Table

BLANK = "blank line"


class NoTableError(InputError):
    """`headings` are set if the file has a line of names, and nothing below it."""

    def __init__(self, place: str, headings: tuple[str, ...]) -> None:
        super().__init__(f"The {place} holds no table: it has no rows of numbers or dates.")
        self.headings = headings


@dataclass(frozen=True)
class Skipped:
    """A line that is neither a row nor the header."""

    line: int  # counted from 1
    reason: str
    text: str


@dataclass(frozen=True)
class Suspect:
    """A likely missing-value code. It stays a number until it is in `ReadOptions.missing`."""

    column: int
    code: str
    count: int


@dataclass(frozen=True)
class Answer:
    """One way to settle an ambiguity."""

    label: str  # the text of its button
    options: ReadOptions  # the options with which to read the file again


@dataclass(frozen=True)
class Ambiguity:
    """A question that only the user can settle. Until then its columns hold their raw text."""

    columns: tuple[int, ...]
    message: str
    flag: str  # the command-line option that settles it
    answers: tuple[Answer, ...]
    damage: bool = False  # True if the cells are unreadable, and False if they have two readings


@dataclass(frozen=True)
class Reading:
    """A table that was read from a file, with everything that the user should know about it."""

    table: Table
    sheets: tuple[str, ...] = ()  # empty unless there are several to choose from
    sheet: str | None = None
    skipped: tuple[Skipped, ...] = ()  # in file order; a very long list is cut off
    skipped_count: int = 0
    blank_count: int = 0  # how many of `skipped_count` are blank lines
    suspects: tuple[Suspect, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()
    warnings: tuple[str, ...] = ()  # sentences about left-out parts that may be data
    encoding: str | None = None  # None unless the file is text
    roles: Roles | None = None  # set if stacking suggests them, or the data are open already

    def among(self, sheets: list[str], sheet: str) -> "Reading":
        """Records which sheet was read, if there is more than one to choose from."""
        return replace(self, sheets=tuple(sheets), sheet=sheet) if len(sheets) > 1 else self

    @property
    def clean(self) -> bool:
        """Whether there is nothing for the user to look over."""
        left_out = self.skipped_count > self.blank_count
        return not (left_out or self.suspects or self.ambiguities or self.sheets or self.warnings)


def table_of(reading: Reading) -> Table:
    """The table with its ambiguous columns marked, so their text is not taken for categories."""
    table = reading.table
    for i in {i for ambiguity in reading.ambiguities for i in ambiguity.columns}:
        table = table.with_column(i, replace(table.columns[i], unparsed=True))
    return table
