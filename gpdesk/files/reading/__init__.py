"""Reads users' files into a table, and reports whatever was left out or unclear.

Both functions may run in a worker thread, and stop at a checkpoint when cancelled. The parsers are
imported on first use, so that the window can paint before pandas has loaded.
"""

from pathlib import Path

from gpdesk.cancel import Progress, unwatched
from gpdesk.files.reading.records import Reading
from gpdesk.table.source import ReadOptions

# These are for the file dialog only. A file's content decides how it is read.
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".prn", ".log", ".json", ".jsonl"),
    *(".gz", ".bz2", ".xz", ".zip"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".mat", ".h5", ".hdf5", ".nc", ".nc4", ".npy", ".npz"),
)

_DEFAULTS = ReadOptions()


def read(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = unwatched) -> Reading:
    """Raises `InputError`, with a one-line cause, if the file holds no table that can be read."""
    from gpdesk.files.reading.formats.dispatch import read_file
    from gpdesk.files.reading.stacking import stacked_reading

    return stacked_reading(read_file(path, options, progress), options)


def read_text(text: str, options: ReadOptions = _DEFAULTS) -> Reading:
    """Reads a paste from a spreadsheet, which may be a single cell, row or column."""
    from gpdesk.files.reading.formats.dispatch import read_paste
    from gpdesk.files.reading.stacking import stacked_reading

    return stacked_reading(read_paste(text, options), options)
