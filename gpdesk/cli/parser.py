"""The command's options."""

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from gpdesk import __version__
from gpdesk.errors import InputError
from gpdesk.files.exports.suffixes import (
    FIGURE_FORMATS,
    RASTER_FORMATS,
    REPORT_FORMATS,
    TABLE_FORMATS,
)
from gpdesk.gp.likelihoods.outcomes import OUTCOMES
from gpdesk.gp.likelihoods.transforms import TransformName
from gpdesk.gp.model import CHOICES, Direction
from gpdesk.scene.survey import LayerName
from gpdesk.table.measurements import ERROR_KINDS, FLAGS
from gpdesk.table.source import Way
from gpdesk.table.wording import read_number

_PICTURES = FIGURE_FORMATS | REPORT_FORMATS | RASTER_FORMATS
OUT_SUFFIXES = (*TABLE_FORMATS, ".json", *_PICTURES, ".py", ".gpdesk")
_SIGNED = (
    "--missing",
    "--noise",
    "--start",
    "--step",
    "--invert",
    "--levels",
    "--rule",
    "--threshold",
)


class _Once(Action):
    """Stores an option's value. argparse would let a second value silently replace the first."""

    def __call__(
        self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None
    ) -> None:
        if (first := getattr(options, self.dest)) not in (None, value):
            raise InputError(
                f"{flag} takes one value, but was given both “{first}” and “{value}”. "
                "Run the command once for each."
            )
        setattr(options, self.dest, value)


class _Parser(ArgumentParser):
    """Makes `_Once` the default action, in the subcommands too."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.register("action", None, _Once)


def parse(arguments: Sequence[str]) -> Namespace:
    """Turns `--missing -1e30` into `--missing=-1e30`, or argparse would see two options."""
    words: list[str] = []
    for word in arguments:
        if words and words[-1] in _SIGNED and re.match(r"-[^-]|-$", word):
            words[-1] += f"={word}"
        elif ("--limits" in words[-2:] or "--extent" in words[-4:]) and re.match(
            r"-([\d.]|inf)", word
        ):
            words.append(f" {word}")  # With a space in it, argparse takes a word for a value.
        else:
            words.append(word)
    return _parser().parse_args(words)


def _limit(word: str) -> float | None:
    if (word := word.strip()).lower().lstrip("+-") in ("none", "inf", ""):
        return None
    try:
        return read_number(word)
    except InputError as error:
        raise ArgumentTypeError(f"{error} Write none for an open end.") from None


def _parser() -> ArgumentParser:
    main = _Parser(
        "gpdesk",
        usage="gpdesk [FILE] | gpdesk table FILE ... | gpdesk fit FILE ... | gpdesk plan ...",
        description="Gaussian process regression. With no command, opens the window.",
    )
    main.add_argument("--version", action="version", version=f"gpdesk {__version__}")
    commands = main.add_subparsers(dest="command", required=True, prog="gpdesk")
    _add_reading(commands.add_parser("table", help="print a file's table as it was understood"))
    _add_planning(commands.add_parser("plan", help="suggest the next runs of an experiment"))
    fit = commands.add_parser("fit", help="fit a data file, or export a project")
    _add_reading(fit)

    fit.add_argument("--like", type=Path, metavar="PROJECT", help="use this project's choices")

    add = fit.add_argument_group("columns, by name or by number from 1").add_argument
    repeated = partial(add, action="append", default=[], metavar="COL")
    repeated("--x", help="an input; repeat it for several")
    repeated("--category", help="an input of numbers that are labels")
    add("--start", type=float, metavar="X", help="with the row number as x: the first row's x")
    add("--step", type=float, metavar="DX", help="with the row number as x: from row to row")
    repeated("--y", help="what is predicted; repeat it for several")
    add("--subject", metavar="COL", help="labels of rows that belong together, such as an animal's")
    add("--error", metavar="COL", help="each row's error bar")
    add("--error-kind", choices=ERROR_KINDS, help="sd (default), se, or 95 for a 95%% half-width")
    add("--trials", metavar="COL", help="y is the number of successes out of this many")
    for side in FLAGS:
        add(f"--{side}", metavar="COL", help=f"marks rows whose true value lies {side} their y")

    model = fit.add_argument_group("model (what is left out is chosen, unless a kernel is named)")
    add, flag = model.add_argument, partial(model.add_argument, action="store_true", default=None)
    add("--kernel", metavar="FORMULA", help='auto (default), or such as "rbf(length=2) + linear"')
    flag("--thorough", help="look harder for a model")
    add("--noise", metavar="SD", help="constant, varying with x, or a number that holds it")
    for name, choices in CHOICES.items():
        add(f"--{name}", choices=choices)
    add("--transform", choices=("none", *get_args(TransformName)))
    add("--outcome", choices=OUTCOMES, help="what y is; binary is yes or no")
    ends = "that y cannot pass; none leaves an end open"
    add("--limits", nargs=2, type=_limit, metavar=("LOW", "HIGH"), help=ends)
    add("--direction", choices=get_args(Direction), help="the only way that the curve can go")
    add("--robust", action=BooleanOptionalAction, help="discount outliers, or never do")
    logs = model.add_mutually_exclusive_group().add_argument
    logs("--log-input", action="append", default=[], metavar="COL", help="model it on a log scale")
    logs("--no-log-inputs", action="store_true", help="model every input as it is")
    flag("--copies-once", help="with a named kernel: count rows that are exact copies as one")

    add = fit.add_argument_group(
        "other questions, whose table replaces the predictions"
    ).add_argument
    add("--invert", metavar="READINGS", help='read x from y: "0.25, 0.9", or a file of readings')
    add("--levels", help='the x at shares of the rise, or at heights of the curve: "50%% 1.2"')
    add("--differences", action="store_true", help="of each group from a control")
    add("--control", metavar="LABEL", help="the group that the differences are from")
    add("--group", metavar="LABEL", help="answer these questions for one group only")

    add = fit.add_argument_group("maps (an --out of .tif or .asc writes a raster)").add_argument
    degrees = (
        "the coordinates are longitude and latitude, or are not; by default, as they are named"
    )
    add("--lonlat", action=BooleanOptionalAction, help=degrees)
    add("--boundary", type=Path, metavar="FILE", help="GeoJSON; nothing is mapped outside it")
    area = "the size, average and total of the map's area, in place of the predictions"
    add("--area", action="store_const", const=True, help=area)
    add(
        "--threshold", type=float, metavar="Y", help="a limit, for the chance and the area above it"
    )
    add("--quantile", type=float, metavar="Q", help="a quantile for a raster, such as 0.9")
    add("--layer", choices=get_args(LayerName), help="the one that an .asc holds")
    add("--cell", type=float, metavar="SIZE", help="of a raster, in the units of the coordinates")
    sides = "WEST", "SOUTH", "EAST", "NORTH"
    add("--extent", type=float, nargs=4, metavar=sides, help="of a raster")
    add("--epsg", metavar="CODE", help="of the coordinates, for a .tif; 4326 for --lonlat")

    group = fit.add_argument_group("results")
    where = group.add_mutually_exclusive_group().add_argument
    where("--at", type=Path, metavar="FILE", help="predict at this file's rows")
    where("--grid", type=int, metavar="N", help="predict at N even values of each input")
    add = group.add_argument
    add("--ahead", metavar="LENGTH", help='forecast this far: "2 years", 18, or an end date')
    add("--totals", metavar="PERIOD", help="sum the forecast by day, week, month, quarter or year")
    group.add_argument("--out", type=Path, metavar="FILE", help=f"one of {' '.join(OUT_SUFFIXES)}")
    group.add_argument(
        "--size",
        type=float,
        nargs=2,
        metavar=("W", "H"),
        help="of a figure, in mm, in place of a project's",
    )
    group.add_argument("--report", type=Path, metavar="FILE", help="a report, as .html or .pdf")
    add("--clean", type=Path, metavar="FILE", help="a series with its gaps filled and rows flagged")
    add("--events", type=Path, metavar="FILE", help="a table of a series' spikes and steps")
    group.add_argument("--json", action="store_true", help="print one JSON object instead of CSV")
    return main


def _add_planning(command: ArgumentParser) -> None:
    _add_reading(command, optional=True)
    add = command.add_argument_group("the experiment (a project has its own)").add_argument
    repeated = partial(add, action="append", default=[])
    repeated("--goal", help='"yield=max", "cost=min", "pH=7", "pH=6 to 8" or "viscosity<=800"')
    ways = '"heat=20:90", "time=10:60:5", "dose=1:100:log" or "solvent=water,ethanol"'
    repeated("--factor", help=f"{ways}; by default, every other column")
    repeated("--rule", help='"a + b + c = 100" or "heat + 2 * time <= 150"')
    add("--candidates", type=Path, metavar="FILE", help="the only settings that can be run")
    add("--pending", type=Path, metavar="FILE", help="runs that have no result yet")
    add("--failed", type=Path, metavar="FILE", help="runs that gave no result")
    add = command.add_argument_group("results").add_argument
    add("--count", type=int, metavar="N", help="how many runs; by default 1, or the project's")
    add("--front", action="store_true", help="give the measured runs that no other beats instead")
    add("--out", type=Path, metavar="FILE", help=f"one of {' '.join(TABLE_FORMATS)} .json")
    add("--json", action="store_true", help="print one JSON object instead of CSV")


def _add_reading(command: ArgumentParser, *, optional: bool = False) -> None:
    command.add_argument("file", type=Path, metavar="FILE", nargs="?" if optional else None)
    add = command.add_argument_group("to settle an ambiguous file").add_argument
    add("--sheet", metavar="NAME", help="the sheet, variable or table to read")
    add("--encoding", metavar="NAME", help="of a text, such as cp1251, gbk or shift-jis")
    add("--dates", choices=("dmy", "mdy"), help="whether the day or the month comes first")
    add("--decimal", choices=(",", "."), metavar=",|.", help="the decimal mark")
    add("--missing", action="append", default=[], metavar="WORD", help="a code for no value")
    add("--damaged", choices=("missing",), help="treat cells that cannot be read as missing")
    add = command.add_argument_group(
        "to put the columns of a wide file one below the other"
    ).add_argument
    ways = "none", *(way.replace("_", "-") for way in get_args(Way))
    add("--stack", choices=ways, help="the layout; by default, as the headers suggest")
    add("--stack-column", action="append", default=[], metavar="COL", help="one of those to stack")
    add("--stack-name", metavar="NAME", help="of the new column of values")
