"""Writes the files that the smoke test opens: python samples.py FOLDER"""

import bz2
import gzip
import lzma
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import xlsxwriter

X = np.arange(30) / 3
Y = np.round(np.sin(X) + np.random.default_rng(0).normal(0, 0.1, len(X)), 3)
ROWS = [("x", "y"), *zip(X.tolist(), Y.tolist(), strict=True)]


def texts(folder: Path) -> None:
    text = "".join(f"{x},{y}\n" for x, y in ROWS)
    for suffix, pack in {
        "": bytes,
        ".gz": gzip.compress,
        ".bz2": bz2.compress,
        ".xz": lzma.compress,
    }.items():
        (folder / f"wave.csv{suffix}").write_bytes(pack(text.encode()))
    (folder / "wave.utf16.tsv").write_text(text.replace(",", "\t"), encoding="utf-16")
    dated = "".join(f"2020-01-{day:02}T12:00:00+01:00;{y}\n" for day, y in enumerate(Y, 1))
    (folder / "wave.dated.txt").write_text(f"Zeit;Wärme (°C)\n{dated}", encoding="cp1252")


def workbooks(folder: Path) -> None:
    with xlsxwriter.Workbook(folder / "wave.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(ROWS):
            sheet.write_row(i, 0, row)
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{(2 * cell).format(*r)}</table:table-row>" for r in ROWS[1:])
    table = f'<table:table table:name="A">{rows}</table:table>'
    with zipfile.ZipFile(folder / "wave.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")


def arrays(folder: Path) -> None:
    np.save(folder / "wave.npy", np.column_stack([X, Y]))
    np.savez_compressed(folder / "wave.npz", x=X, y=Y)
    scipy.io.savemat(folder / "wave.v7.mat", {"x": X, "y": Y}, do_compression=True)
    with h5py.File(folder / "wave.v73.mat", "w", userblock_size=512) as file:
        for name, values in {"x": X, "y": Y}.items():
            column = file.create_dataset(name, data=values[None], compression="gzip")
            column.attrs["MATLAB_class"] = np.bytes_("double")
    with (folder / "wave.v73.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file")


def long_tables(folder: Path) -> None:
    """Each is sin(x1), with noise. All but the survey are too long for the dense solver."""
    random = np.random.default_rng(0)
    for name, shape in {"line": (20_000, 1), "space": (20_000, 3), "survey": (60, 2)}.items():
        x, inputs = random.uniform(0, 20, shape), shape[1]
        table = np.column_stack([x, random.normal(np.sin(x[:, 0]), 0.1)])
        header = ",".join([*(f"x{i + 1}" for i in range(inputs)), "y"])
        np.savetxt(folder / f"{name}.csv", table, "%.8f", ",", header=header, comments="")


def groups(folder: Path) -> None:
    """Many wells that each follow sin(x1), read all at once or each at times of its own."""
    random = np.random.default_rng(0)
    for name, jitter in {"plate": 0.0, "staggered": 0.5}.items():
        x = np.arange(40) / 2 + random.uniform(0, jitter, (96, 40))
        y = random.normal(np.sin(x), 0.1)
        rows = (f"{x[at]:.6f},well {at[0]},{y[at]:.4f}\n" for at in np.ndindex(x.shape))
        (folder / f"{name}.csv").write_text("x1,well,y\n" + "".join(rows))


def zoned(folder: Path) -> None:
    """Noons in Berlin, from before the clocks go forward until the eve of their going back."""
    days = np.arange("2020-03-28", "2020-10-25", dtype="M8[D]")
    levels = np.random.default_rng(0).normal(10, 0.1, len(days))
    rows = (f"{day}T12:00:00+0{1 + (i > 0)}:00,{levels[i]:.3f}\n" for i, day in enumerate(days))
    (folder / "zoned.csv").write_text("time,level\n" + "".join(rows))


def blends(folder: Path) -> None:
    """A mixture of three, which is the stronger the more it has of the first."""
    parts = [(a, b, 100 - a - b) for a in range(0, 101, 25) for b in range(0, 101 - a, 25)]
    rows = (f"{a},{b},{c},{a + b / 2 + i % 3}\n" for i, (a, b, c) in enumerate(parts))
    (folder / "blends.csv").write_text("a,b,c,strength\n" + "".join(rows))


if __name__ == "__main__":
    for write in texts, workbooks, arrays, long_tables, groups, zoned, blends:
        write(Path(sys.argv[1]))
