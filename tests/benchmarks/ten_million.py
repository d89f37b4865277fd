"""Open, train and check a CSV of 10,000,000 rows with the defaults, in each of the three ways.

Every run has a process of its own. It needs a few gigabytes, so it runs only when it is named.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
import pandas as pd

ROWS = 10_000_000
SECONDS, MEGABYTES, STALL_MS = 25, 3000, 50
KINDS = "numbers", "timestamps", "precise"
ROW = "{:<11} {:<8} {:>8} {:>7} {:>8} {:>9}  {}"


def table(kind: str, rows: int) -> pd.DataFrame:
    """A precise series has too little noise for bins, so that every row is a site."""
    x, noise = np.linspace(0, 100, rows), np.random.default_rng(0).standard_normal(rows)
    if kind == "numbers":
        return pd.DataFrame({"x": x.round(6), "y": (np.sin(x) + 0.2 * noise).round(6)})
    minutes = np.arange(rows)
    y = 20 + 3 * np.sin(2 * np.pi * minutes / 1440) + 5 * np.sin(x / 3)
    y += (0.01 if kind == "precise" else 0.5) * noise
    return pd.DataFrame({"time": np.datetime64("2000-01-01", "s") + 60 * minutes, "y": y.round(3)})


def window(path: Path) -> float:
    """Returns the longest stall."""
    from gpdesk.ui.application import start
    from gpdesk.ui.controllers.checker import Checker
    from gpdesk.ui.launch import create_application
    from tests.benchmarks.window import stall
    from tests.ui.driver import Driver, keep_private

    application = create_application()
    keep_private(path.parent)
    user = Driver(start(application))
    with patch("tests.ui.driver.PATIENCE", 600), patch("tests.benchmarks.window.RUNS", 1):
        longest = stall(user, lambda: user.drop(path))
    assert user.window.findChild(Checker).checked.check.sound
    user.close()
    return longest


def command(path: Path) -> None:
    from gpdesk.cli import run

    assert not run(["fit", str(path), "--grid", "1000", "--out", str(path.with_stem("out"))])


def python(path: Path) -> None:
    import gpdesk
    from gpdesk.analysis.checks.check import check

    x, y = (column for _, column in pd.read_csv(path).items())
    fit = gpdesk.fit(pd.to_datetime(x, format="ISO8601") if x.name == "time" else x, y)
    assert check(fit).scores.count == len(y)


WAYS = {way.__name__: way for way in (window, command, python)}


def measure(kind: str, way: str, path: Path) -> None:
    """The clock starts before gpdesk is imported."""
    began, cpu = perf_counter(), process_time()
    stall = 1e3 * (WAYS[way](path) or 0)
    seconds, cpu = perf_counter() - began, process_time() - cpu
    from tests.benchmarks._race import peak_bytes

    megabytes = peak_bytes() / 1e6
    shares = {"time": seconds / SECONDS, "memory": megabytes / MEGABYTES, "stall": stall / STALL_MS}
    missed = ", ".join(name for name, share in shares.items() if share > 1)
    costs = f"{seconds:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}", f"{stall:.0f}" if stall else ""
    print(ROW.format(kind, way, *costs, f"missed: {missed}" if missed else "met"), flush=True)


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks.ten_million", description=__doc__
    )
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS[:2])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--rows", type=int, default=ROWS)
    options = parser.parse_args(arguments)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(ROW.format("table", "way", "seconds", "CPU s", "peak MB", "stall ms", ""), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind, way in product(options.kinds, options.ways):
            if not (path := Path(folder, f"{kind}.csv")).exists():
                table(kind, options.rows).to_csv(path, index=False)
            process = get_context("spawn").Process(target=measure, args=(kind, way, path))
            process.start()
            process.join()


if __name__ == "__main__":
    main(sys.argv[1:])
