"""Tells a file's format from its content, and hands it to the reader of that format."""

import re
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from gpdesk.cancel import Progress, unwatched
from gpdesk.errors import InputError
from gpdesk.files.reading.formats import unpacking
from gpdesk.files.reading.formats.arrays import read_variables, side_by_side
from gpdesk.files.reading.formats.decoding import decode, head_of, tidied, unwrapped
from gpdesk.files.reading.formats.json_records import is_json, json_variables
from gpdesk.files.reading.formats.numpy_files import npy_variable, npz_variables
from gpdesk.files.reading.formats.text import TextSource
from gpdesk.files.reading.layout.dialect import find_separator
from gpdesk.files.reading.layout.tables import FoundTables
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.records import NoTableError, Reading
from gpdesk.files.reading.values.ambiguities import chosen
from gpdesk.table.source import ReadOptions

_SCANNING = 0.8  # the share of the progress bar that scanning the lines takes up
_MATLAB_4 = re.compile(rb"[\0-\x34]\0\0\0.{8}[\0\1]\0\0\0[\2-\x40]\0\0\0[A-Za-z]", re.DOTALL)
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # the bytes with which such files start
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read_file(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    try:
        data = unpacking.decompressed(unpacking.file_bytes(path))
        reading = _read_bytes(data, options, lambda share: progress(_SCANNING * share))
    except MemoryError as error:
        raise InputError("There is not enough free memory to read the file.") from error
    progress(1.0)
    return reading


def read_paste(text: str, options: ReadOptions) -> Reading:
    text = tidied(text).strip("\n")
    if not text.strip():
        raise InputError("There is nothing to paste.")
    check_shape(rows=text.count("\n"))
    # Spreadsheets put tabs between cells, so a comma is more likely part of a number.
    separator = find_separator(text.encode(errors="replace"), commas_are_decimal=True)
    if not separator:
        text = re.sub(r"(?m)^$", '""', text)  # a blank line is an empty cell
    source = TextSource(text.encode(errors="replace"), separator, unwatched, whole=True)
    return _read_chosen(FoundTables(source, pasted=True), options)


def _read_bytes(data: bytes, options: ReadOptions, progress: Progress) -> Reading:
    """Imports each binary format's library only when needed, because they are slow to load."""
    archive = unpacking.opened_archive(data) if data.startswith(_ZIP) else None
    if data.startswith(_XLS) or (archive and _WORKBOOK_PARTS.intersection(archive.namelist())):
        from gpdesk.files.reading.formats.workbook import read_workbook

        return read_workbook(data, options, progress)
    if archive:
        return _read_archive(archive, options, progress)
    if data.startswith(b"\x93NUMPY"):
        return read_variables([npy_variable(data)], options)
    if data.startswith((b"MATLAB 7.3 MAT-file", b"\x89HDF")):
        from gpdesk.files.reading.formats.hdf5 import hdf5_variables

        return read_variables(hdf5_variables(data), options)
    if data.startswith((b"CDF\x01", b"CDF\x02", b"CDF\x05")):
        from gpdesk.files.reading.formats.netcdf import classic_variables

        return read_variables(classic_variables(data), options)
    if data.startswith(b"MATLAB 5.0 MAT-file") or _MATLAB_4.match(data):
        from gpdesk.files.reading.formats.matlab import matlab_variables

        return read_variables(matlab_variables(data), options)

    unpacking.check_line_count(data)
    decoded = decode(data, options.encoding)
    return replace(_read_text(decoded.text, options, progress), encoding=decoded.encoding)


def _read_text(text: bytes, options: ReadOptions, progress: Progress) -> Reading:
    if is_json(head_of(text)):
        return side_by_side(json_variables(text.decode()), options)
    text = unwrapped(text)
    if not head_of(text).strip() and not text.decode().strip():
        raise InputError("The file is empty.")
    separator = find_separator(text, commas_are_decimal=options.decimal == ",")
    return _read_chosen(FoundTables(TextSource(text, separator, progress)), options)


def _read_archive(archive: ZipFile, options: ReadOptions, progress: Progress) -> Reading:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX|\.DS_Store", name)]
    if names and all(name.endswith(".npy") for name in names):
        return read_variables(npz_variables(archive), options)
    content = unpacking.member_bytes(archive, names[0]) if len(names) == 1 else None
    if content is None or content.startswith(_ZIP):
        raise InputError("The file is an archive, but not a workbook or a single zipped table.")
    return _read_bytes(content, options, progress)


def _read_chosen(found: FoundTables, options: ReadOptions) -> Reading:
    if found.best is None:
        raise NoTableError("file", found.headings)
    best = next(name for name, block in found.tables.items() if block is found.best)
    name = chosen(options.sheet, list(found.tables)) if options.sheet else best
    return found.read(found.tables[name], options).among(list(found.tables), name)
