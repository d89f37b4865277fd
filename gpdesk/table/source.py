"""Where a table came from, and how it was read."""

from dataclasses import dataclass, field
from typing import Literal

Way = Literal["replicates", "groups", "along_x", "pairs"]


@dataclass(frozen=True)
class Stacking:
    """How columns that stand side by side are put one below the other."""

    way: Way
    columns: tuple[str, ...]  # their labels in the file
    name: str = ""  # of the new column of values; empty means one that suits the headers
    # If the file's other columns are listed, any new column of the same pattern is stacked too.
    others: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ReadOptions:
    """What the user has settled about a file. None leaves it to the evidence in the file."""

    sheet: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    decimal: Literal[",", "."] | None = None
    missing: tuple[str, ...] = ()  # further words or codes, such as "-999", that mean no value
    damaged_as_missing: bool = False
    encoding: str | None = None  # the name of a Python codec, for text files
    stacking: Stacking | None = None  # None leaves the columns as they are
    # The order of another file's dates, which settles only what this file leaves open.
    usual_dates: Literal["dmy", "mdy"] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Source:
    """An imported table's origin. Reload uses `rows` and `digest` to see if the file only grew."""

    name: str
    path: str | None = None  # absolute, but saved as a relative path; None for pasted data
    options: ReadOptions = ReadOptions()
    labels: tuple[str, ...] = ()  # the labels of the file's columns
    rows: int = 0
    digest: str = ""
