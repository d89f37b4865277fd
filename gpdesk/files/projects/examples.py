"""The example data that come with gpdesk, and the lessons."""

from dataclasses import dataclass, replace
from pathlib import Path

from gpdesk.assets import asset
from gpdesk.files.importing import imported
from gpdesk.files.projects.project import SUFFIX
from gpdesk.files.reading import read
from gpdesk.files.reading.records import table_of
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import ErrorKind, Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Table


@dataclass(frozen=True)
class Example:
    """A data file and the roles of its columns, which are named without their units."""

    title: str
    about: str  # one sentence, with a short credit
    file: str
    inputs: tuple[str, ...]
    output: str
    error: str | None = None
    error_kind: ErrorKind = "sd"
    subject: str | None = None
    trials: str | None = None


_BIKE_CREDIT = "(Fanaee-T and Gama, CC BY 4.0)"

EXAMPLES = (
    Example(
        "Mauna Loa CO2",
        "A rising trend with a yearly cycle, in weekly readings from 1958 to 2001 "
        "(Keeling and Whorf, public domain).",
        "co2.csv",
        ("date",),
        "CO2",
    ),
    Example(
        "Nile flow",
        "A century of yearly flow at Aswan, which drops near 1898 (Cobb 1978, public domain).",
        "nile.csv",
        ("year",),
        "flow",
    ),
    Example(
        "Sunspots",
        "A cycle of about eleven years that never quite repeats "
        "(National Geophysical Data Center, public domain).",
        "sunspots.csv",
        ("year",),
        "sunspot number",
    ),
    Example(
        "Bike riders",
        f"All riders against registered ones, for each hour of 2011 in Washington {_BIKE_CREDIT}.",
        "bike.csv",
        ("registered riders",),
        "total riders",
    ),
    Example(
        "Bike riders by hour, with error bars",
        f"Means and standard errors, derived from the days off in July 2011 {_BIKE_CREDIT}.",
        "bike-hours.csv",
        ("hour of the day",),
        "mean riders",
        error="standard error",
        error_kind="se",
    ),
    Example(
        "Bike riders by hour and month, as a map",
        f"Mean riders through the day and the year, derived from 2011's days off {_BIKE_CREDIT}.",
        "bike-map.csv",
        ("hour of the day", "month"),
        "mean riders",
    ),
    Example(
        "Concrete strength",
        "Laboratory tests of how strength depends on the mixture and its age (Yeh, CC BY 4.0).",
        "concrete.csv",
        ("cement", "slag", "fly ash", "water", "age"),
        "strength",
    ),
    Example(
        "Reaction yield (made up)",
        "Experiments with two numbers, a category and error bars, all made up for gpdesk.",
        "made-up-reaction.csv",
        ("temperature", "time", "catalyst"),
        "yield",
        error="standard deviation",
    ),
    Example(
        "Plant growth (made up)",
        "Three groups of six plants, each followed for four weeks, all made up for gpdesk.",
        "made-up-growth.csv",
        ("day", "treatment"),
        "height",
        subject="plant",
    ),
    Example(
        "Standard curve (made up)",
        "A dilution series from which to read concentrations, made up for gpdesk.",
        "made-up-standards.csv",
        ("concentration",),
        "absorbance",
    ),
    Example(
        "Dose and deaths (made up)",
        "How many of 20 larvae died at each dose, made up for gpdesk.",
        "made-up-larvae.csv",
        ("dose",),
        "dead",
        trials="total",
    ),
    Example(
        "Lead in soil (made up)",
        "A survey of a field with two polluted spots, made up for gpdesk.",
        "made-up-soil.csv",
        ("easting", "northing"),
        "lead",
    ),
)


def scene_of(example: Example) -> Scene:
    """Import the example's file, but without its path, so that nothing reloads or watches it."""
    table = table_of(read(asset(f"examples/{example.file}")))
    scene = imported(table, _roles(example, table), None, ReadOptions())
    assert scene.source is not None
    return replace(scene, source=replace(scene.source, name=example.title))


def _roles(example: Example, table: Table) -> Roles:
    index = [column.name for column in table.columns].index
    optional = example.error, example.subject, example.trials
    error, subject, trials = (None if name is None else index(name) for name in optional)
    inputs = tuple(map(index, example.inputs))
    return Roles(inputs, index(example.output), error, example.error_kind, subject, trials)


def lessons() -> dict[str, Path]:
    """The lessons' files in order, by title: 01-a-title.gpdesk has the title "1. A title"."""
    found = {}
    for path in sorted(asset("lessons").glob(f"*{SUFFIX}")):
        number, _, words = path.stem.partition("-")
        found[f"{int(number)}. {words[0].upper()}{words[1:].replace('-', ' ')}"] = path
    return found
