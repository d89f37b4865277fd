"""Seeded mutations of files, formulas and projects, under a cap on memory and time.

The only outcomes allowed are a result, and an `InputError` of one line. A longer run:

    GPDESK_FUZZ_CASES=5000 pytest tests/test_fuzzing.py

`python -m tests.test_fuzzing KIND FIRST STOP` runs some cases again, and prints their faults.
"""

import gzip
import io
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
import zipfile
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.drawing.figure import Figure, start_without_screen
from gpdesk.errors import InputError
from gpdesk.files.boundary import read_boundary
from gpdesk.files.experiment import TypedFactor, experiment
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read, read_text
from gpdesk.gp.kernels import formula
from gpdesk.gp.model import Component
from gpdesk.scene.answers.objectives import request_of, rules_of
from gpdesk.scene.answers.predictions import predictions
from gpdesk.scene.edits import added, columns, tables
from gpdesk.scene.edits.survey import with_survey
from gpdesk.scene.figure_style import AxisStyle, Caption, FigureStyle
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.raster import Raster
from gpdesk.scene.requests import Calibration, Contrast, Span, Where
from gpdesk.scene.scene import Scene
from gpdesk.scene.survey import Survey
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.scene.truth import evaluate
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions, Source
from tests.files.reading.test_formats import mat, mat73, npy, ods, xlsx, zipped
from tests.files.test_boundary import box, collection, polygon, survey

ROOT = Path(__file__).parents[1]
CASES = int(os.environ.get("GPDESK_FUZZ_CASES", "100"))
MEMORY = 4 * 2**30  # bytes: the libraries, and a file at the limit of its unpacked size
SECONDS = 10  # of processor time for one case

TOKEN = re.compile(r"[\d.]+|\w+|.", re.DOTALL)
NUMBERS = ["0", "-1", "1e308", "1e-320", "1e999", "nan", "inf", "65536", "2147483647", "9" * 30]
CELLS = [*NUMBERS, *"\"',;\t|\n\r\0#%-:()[]/ ²٣\u2028", "", "NA", "Total", "1,234", "1.234.567"]
CELLS += ["0000-00-00", "9999-12-31", "24:60", "12:30 PM", "+99:99", "03/04/05", "sep=\n", "12 kg"]
WORDS = [*NUMBERS, *"()[]~+-*^=,.'\\\0\n²é\ud800", "", "rbf", "inputs", "x", "1j", "1if", "True"]
WORDS += ["0x" + "f" * 4000, "lambda:", "**", "...", "None", "f'{x}'", "'\\d'", "1_0"]
VALUES = [None, True, False, 0, 1, 2, -1, 7, 10**9, 10**30, 0.5, 1e-300, 1e80, 1e300, -1e300]
VALUES += [np.nan, "", "x", "a\nb", "\ud800", "category", "date", "prior", "log", [], [0], [9], {}]
TEXTS = [
    ("x,y\n", "{i},{v}\n"),
    ("Logger 7\n\nDatum;Zeit;T\n;;°C\n", "{day:02}.03.2021;10:{day:02};{i},5\n"),
    ("when,site,y\n", '2021-03-{day:02}T10:00:00+01:00,"a, b",{v}\n'),
    ("# Column 1: t\n# Column 2: y\n", "{i:6} {v:12.4e}\n"),
    ("date        site name   y\n", "03/{day:02}/21    far north   {v}\n"),
    ("\tA\t\n\tlow\thigh\n", "{day}:30 PM\t${i},000\t{v}%\n"),
    ("year,month,day,y\n", "2021,3,{day},{v}\n"),
    ("", "{v}\n"),
]
KERNELS = [
    "rbf(length=~[1, 2], amplitude=3) * periodic(period=1e2, inputs=[1]) + linear",
    "(matern32 + rq(length=2)) * (rbf + matern52(length=~0.5))",
]
FUNCTIONS = ["y = x sin(3x) + 0.1x^2", "(x > 1) exp(-x²/2) % 3 - sqrt(abs(x)) / π"]
COMPUTED = ["[dry mass (g)] / area² + 2 ln(abs(e))", "(day - 2024-02-28) % 7 > [%RH]", "day + 1.5"]
RULES = ["a + b = 100", "10 <= 2 (a - heat) / 3 + [b] ≤ 60; heat > 0.5 a"]
GOALS = ["max", "= 7.5", "<= 8e2", "6 to 8", "≥ -1 and ≤ .5"]
FACTORS = [
    TypedFactor("a", "0", "100"),
    TypedFactor("b", "10", "90", "5"),
    TypedFactor("heat (°C)", "1", "80", log=True),
    TypedFactor("solvent", categories="water, oil"),
]


def retyped(random, text, words):
    """With some tokens replaced, repeated or added."""
    tokens = TOKEN.findall(text) or [""]
    for _ in range(random.choice([1, 1, 2, 5])):
        at = random.randrange(len(tokens))
        word = random.choice([random.choice(words), random.choice(tokens)[:50]])
        times = random.choice([1] * 12 + [2, 30, 400, 30_000 // (len(word) + 1)])
        tokens[at] = word * times + random.choice(["", tokens[at]])
    return "".join(tokens)


def damaged(random, data):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 3])):
        at = random.randrange(len(data) + 1)
        match random.randrange(8):
            case 0:
                del data[at:]
            case 1:
                data[at:at] = data[at : at + random.randrange(40)]
            case 2:
                data[at : at + 4] = random.choice([b"\xff\xff\xff\x7f", b"\xff" * 4, bytes(4)])
            case _:
                data[at : at + 1] = random.randbytes(1)
    return bytes(data)


def members_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def read_bytes(random, data, path):
    options = ReadOptions(None, "dmy", ",", ("-999",), damaged_as_missing=True)
    path.write_bytes(data)
    read(path, random.choice([ReadOptions(), ReadOptions(), options]))


def text(random, path):
    head, row = random.choice(TEXTS)
    count = random.choice([1, 2, 3, 6, 6, 12, 12, 40, 40, 1500])
    rows = (row.format(i=i, v=i * 7 % 11 / 4, day=i % 28 + 1) for i in range(count))
    lines = retyped(random, head + "".join(rows), CELLS).splitlines(keepends=True)
    if random.random() < 0.2:
        random.shuffle(lines)
    if random.random() < 0.15:
        read_text("".join(lines))
        return
    data = "".join(lines).encode(random.choice(["utf-8"] * 4 + ["utf-16", "cp1252"]), "replace")
    data = gzip.compress(data, mtime=0) if random.random() < 0.1 else data
    read_bytes(random, damaged(random, data) if random.random() < 0.3 else data, path)


@cache
def workbooks():
    rows = [["when", "y", "site"], *([f"2021-03-0{i}", i / 4, "a"] for i in range(1, 6))]
    return xlsx(A=rows, B=[[1, 2]]), ods(), (ROOT / "tests/files/reading/log.xls").read_bytes()


def workbook(random, path):
    data = random.choice(workbooks())
    if data.startswith(b"PK") and random.random() < 0.9:
        members = members_of(data)
        name = random.choice([n for n in members if re.search("sheet|content|book|Strings", n)])
        members[name] = retyped(random, members[name].decode(), CELLS)
        read_bytes(random, zipped(members), path)
    else:
        read_bytes(random, damaged(random, data), path)


def matlab(random, path):
    plain = {"x": np.arange(3.0), "y": np.ones((3, 2), "i2")}
    nested = {"s": {"t": [1, 2], "site": np.array(["a", "b"], object)}, "z": [1j, 2j]}
    data = random.choice(
        [mat(plain), mat(nested), mat(nested, do_compression=True), mat(plain, format="4")]
    )
    read_bytes(random, damaged(random, data), path)


def hdf5(random, path):
    read_bytes(random, damaged(random, mat73(x=[1, 2, 3], y=np.ones((3, 2)))), path)


def numpy(random, path):
    kinds = [("t", "M8[s]"), ("y", ">f4"), ("site", "U2"), ("lap", "m8[ms]"), ("m", "i2", 2)]
    data = npy(random.choice([np.ones(4, kinds), np.ones((4, 2)), np.array(["1", "2,5"])]))
    if random.random() < 0.5:
        header, _, body = data[10:].partition(b"\n")
        header = retyped(random, header.decode().strip(), [*NUMBERS, "Y", "as", "S", "V"]).encode()
        data = data[:8] + len(header[:60_000]).to_bytes(2, "little") + header + body
    else:
        data = damaged(random, data)
    read_bytes(random, random.choice([data, zipped({"a.npy": data, "b.npy": data})]), path)


def kernel(random, _path):
    parsed = formula.parse(retyped(random, random.choice(KERNELS), WORDS))
    assert formula.parse(formula.write(parsed)).hyperparameters == parsed.hyperparameters


def function(random, _path):
    values = evaluate(retyped(random, random.choice(FUNCTIONS), WORDS), np.linspace(-2, 2, 5))
    assert (values.shape, values.dtype) == ((5,), float)


@cache
def measured():
    rows = (f"2024-03-0{i},{i * i % 7},{i + 1},{i / 4},{3 * i},{'ab'[i % 2]}" for i in range(1, 9))
    table = read_text("\n".join(["day,dry mass (g),area,e,%RH,site", *rows])).table
    return imported(table, Roles((2,), 1), None, ReadOptions())


def computed(random, _path):
    """A formula that is accepted gives the same values after a column has been renamed."""
    typed = retyped(random, random.choice(COMPUTED), [*WORDS, "site", "new", "v0", "date", "İ"])
    scene = added.add_computed(measured(), "new", "", typed)
    name = retyped(random, random.choice(["area", "sin", "2024-02-28", "[e]"]), WORDS)
    table = columns.rename(scene, random.randrange(5), name, "").table
    try:
        again = table.recomputed(6).columns[6].values
    except InputError as error:
        raise AssertionError(error) from None
    assert np.array_equal(again, scene.table.columns[6].values, equal_nan=True)


def rule(random, _path):
    """A rule that is accepted has finite numbers, and a design keeps to it."""
    typed = retyped(random, random.choice(RULES), [*WORDS, *"<>≤≥;", "heat", "[a]", "solvent"])
    scene = experiment(FACTORS, [("yield", "max")], typed, 2)
    x = scene.measurements.places(slice(None))
    for each in rules_of(scene):
        excess, size = x @ each.weights - each.total, np.abs(x) @ np.abs(each.weights)
        assert ((abs(excess) if each.exact else excess) <= 1e-6 * size + 1e-9).all(), each


def goal(random, path):
    """A goal that is accepted can be saved, and opened again."""
    typed = retyped(random, random.choice(GOALS), [*WORDS, *"<>≤≥−٣", " to ", " and ", "max"])
    assert_keeps(project.Project(experiment(FACTORS[:1], [("yield", typed)], "", 2)), path)


def opened(text, roles):
    return imported(read_text(text).table, roles, None, ReadOptions())


def table_text(header, row):
    return "\n".join([header, *(row(i, (i * 7 % 11) / 4) for i in range(18))])


def styled():
    scene = added.add_computed(measured(), "new", "", "2 area")
    axes = tuple(AxisStyle(scene.table.columns[i].name, "T", 1.0, 5.0) for i in (0, 1, 2, 6))
    figure = FigureStyle("T", axes, captions=(Caption("curve", "C"),), shown=("grid",))
    ways = {"ahead": (0,), "gaps": (6,), "file": (2, 3), "typed": (2,), "grid": (2, 3, 5)}
    for way, x in ways.items():
        own = tables.with_display(tables.with_roles(scene, Roles(x, 1)), zooms=axes)
        where = Where(way, "2", "5", 3, "2", "1", "3; 4", scene.table)
        yield replace(own, figure=figure, where=where, span=Span("2", "5"))


def grouped():
    text = table_text("day,diet,y,z,pig", lambda i, v: f"{i % 3},{'ab'[i // 9]},{v},{i},p{i // 3}")
    scene = tables.with_results(opened(text, Roles((0, 1), 2, subject=4)), [2, 3])
    scene = tables.with_display(scene, layout="apart", hidden_groups=("b",))
    return replace(scene, contrast=Contrast("a", "b"), calibration=Calibration("1.5", "a"))


def outcomes():
    header = "x,fate,k,n,level,low"
    text = table_text(
        header, lambda i, v: f"{i},{'yn'[v < 1]},{i // 2},9,{'<' * (v < 1)}{v},{i % 2}"
    )
    return [opened(text, r) for r in (Roles(), Roles(y=2, trials=3), Roles(y=4, below=5))]


def mapped(names):
    scene = opened(table_text(f"{names},z", lambda i, v: f"{i % 5},{i // 4},{v}"), Roles((0, 1), 2))
    area, line = Polygon(((0.0, 0.0, 4.0, 0.0, 3.0, 4.0),)), (0.0, 0.0, 3.0, 2.0)
    survey = Survey(area, area, line, 1.0, 0.9, True, 0.0, 2.0, 0.5, (0.0, 0.0, 4.0, 4.0), 4326)
    return tables.with_display(replace(scene, survey=survey), second_map="chance")


def campaign():
    goals = [("yield", "max"), ("cost", "1 to 2")]
    scene = experiment(FACTORS, goals, RULES[0], 6)
    return columns.type_cells(scene, 0, len(FACTORS), [[f"{i}", f"{i % 3}"] for i in range(5)])


@cache
def format_2():
    """The members of a project of each kind, whose fit is a mixture of two models."""
    found = []
    maps = map(mapped, ("lon,lat", "easting,northing"))
    for scene in *styled(), grouped(), *outcomes(), *maps, campaign():
        models = (each.model for each in scene.responses)
        trained = [Trained(replace(m, others=(Component(0.3, m),)), finished=True) for m in models]
        with tempfile.TemporaryDirectory() as folder:
            project.save(path := Path(folder, "p"), project.Project.of(scene, None, trained))
            found.append(members_of(path.read_bytes()))
    return found


def places(node):
    """Every container of a JSON document, with each of its keys."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def old_project(random, path):
    files = [
        *ROOT.glob("tests/files/**/*.gpdesk"),
        *ROOT.glob("resources/lessons/0[1457]*"),
    ]
    members = members_of(random.choice([min(files), *sorted(files), max(files)]).read_bytes())
    document = json.loads(members["project.json"])
    if lesson := document["scene"].get("lesson"):  # whose steps hold most kinds of scene
        step = random.choice(lesson["steps"])
        document |= {"scene": step["scene"], "view": step["view"], "trained": None}
    assert_usable(mutated(random, members, document, path), path)


def new_project(random, path):
    members = dict(random.choice(format_2()))
    saved = mutated(random, members, json.loads(members["project.json"]), path)
    fit = assert_usable(saved, path)
    if random.random() < 0.1:
        start_without_screen()
        recipe = recipe_of(saved.scene, saved.trained)
        Figure.of(saved.scene, recipe, saved.scene.figure.page, Renderer()).encoded(".svg")
    if fit and saved.scene.rules:
        Region.of(fit, request_of(saved.scene), [c.name for c in saved.scene.measurements.inputs])
    if saved.scene.survey.cell:
        Raster.of(saved.scene)
    columns.type_cells(saved.scene, 0, saved.scene.measurements.roles.y, [["1"]])
    if fit:
        predictions(saved.scene, fit)


def assert_usable(saved, path):
    """A project that opens can be saved and drawn, although the plot may name a problem."""
    assert_keeps(saved, path)
    recipe = recipe_of(saved.scene, saved.trained)
    return Renderer().render(saved.scene, recipe, saved.view or View()).fit


def assert_keeps(saved, path):
    try:
        project.save(path, saved)
        project.load(path)
    except InputError as error:
        raise AssertionError(error) from None


def mutated(random, members, document, path):
    for _ in range(random.choice([1, 1, 2])):
        everywhere = list(places(document))
        # Each key is equally likely, or the many columns would take most of the changes.
        name = random.choice(sorted({key for _, key in everywhere if isinstance(key, str)}))
        node, key = random.choice([place for place in everywhere if place[1] == name])
        node, key = random.choice([(node, key), *islice(places(node[key]), 8)])
        alike = [v for v in (*VALUES, *(n[k] for n, k in everywhere)) if type(v) is type(node[key])]
        match random.randrange(8):
            case 0:
                del node[key]
            case 1:
                name = random.choice([n for n in members if n != "project.json"])
                members[name] = damaged(random, members[name])
            case 2 | 3:
                node[key] = json.loads(json.dumps(random.choice(alike)))
            case 4 if isinstance(node[key], str):
                node[key] = retyped(random, node[key], WORDS)
            case 4 | 5 if isinstance(node[key], list):
                node[key] = random.choice([node[key] * 2, [random.choice(VALUES)]])
            case _:
                numbers = [v for v in VALUES if type(v) is type(node[key])]
                numbers = [0.5, -1.0, 1e300, 1e-300] if node[key] is None else numbers
                node[key] = random.choice(random.choice([VALUES, *[numbers or VALUES] * 3]))
    data = zipped(members | {"project.json": json.dumps(document)})
    path.write_bytes(damaged(random, data) if random.random() < 0.1 else data)
    return project.load(path)


def boundary(random, path):
    line = {"type": "LineString", "coordinates": box(175, 0, -175, 9)}
    parts = {"type": "MultiPolygon", "coordinates": [[box(170, 0, 180, 9)], [box(-180, 0, -9, 9)]]}
    document = collection(polygon(box(170, 0, 179, 9), box(172, 2, 174, 4)), line, parts)
    node, key = random.choice(list(places(document)))
    node[key] = random.choice([node[key], [node[key]], random.choice(VALUES)])
    typed = json.dumps(document)
    data = random.choice([typed, typed, retyped(random, typed, [*NUMBERS, *"[]{},"])]).encode()
    path.write_bytes(damaged(random, data) if random.random() < 0.2 else data)
    measurements = survey(random.choice(["lon,lat", "x,y"]), (171, 1), (-178, 8), (175, 30))
    scene = Scene.imported(measurements, Source("survey"))
    scene = with_survey(scene, boundary=read_boundary(path, measurements))
    assert_usable(project.Project(scene), path)


_TYPED = kernel, function, computed, rule, goal
_FILES = text, workbook, matlab, hdf5, numpy, old_project, new_project, boundary
KINDS = {f.__name__: f for f in (*_FILES, *_TYPED)}


def fault_of(kind, case, path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            KINDS[kind](Random(case), path)
        except InputError as error:
            if len(str(error).splitlines()) != 1 or len(str(error)) > 1000:
                return f"a long cause: {str(error)[:100]!a}"
            if isinstance(error.__cause__, MemoryError):
                return "ran out of memory"
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if frame.filename.startswith(str(ROOT / "gpdesk"))]
            return f"{error!a:.100} in {(place or frames)[-1]}"
    return next((f"{w.message!a:.100} in {w.filename}:{w.lineno}" for w in caught), None)


def run_cases(kind, case, stop, path):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while case.value < stop:
        signal.setitimer(signal.ITIMER_PROF, SECONDS)  # which ends even a native loop
        if fault := fault_of(kind, case.value, path):
            print(kind, case.value, fault, flush=True)
        case.value += 1


def fuzz(kind, first, stop):
    """A process that dies is reported, and another goes on from the next case."""
    forking = multiprocessing.get_context("fork")
    case = forking.RawValue("q", first)
    with tempfile.TemporaryDirectory() as folder:
        while case.value < stop:
            child = forking.Process(target=run_cases, args=(kind, case, stop, Path(folder, "f")))
            child.start()
            child.join()
            if child.exitcode:
                print(kind, case.value, "ended the process with", child.exitcode, flush=True)
                case.value += 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
@pytest.mark.parametrize(
    ("kinds", "first", "stop"),
    [(",".join(KINDS), 0, CASES), ("text", 6249, 6250)],
    ids=["every kind", "a header with thousands of spaces"],
)
def test_mutated_input_gives_a_result_or_a_one_line_refusal(kinds, first, stop):
    command = [sys.executable, "-m", "tests.test_fuzzing", kinds, str(first), str(stop)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert (run.stdout, run.returncode) == ("", 0), run.stderr


@pytest.mark.parametrize("typed", ["rbf(length=1if)", r"rbf(length='\d')", "rbf" * 3000], ids=len)
def test_a_garbled_kernel_gets_a_short_cause_and_no_warning(typed, recwarn):
    with pytest.raises(InputError, match=r"^.{,300}$"):
        formula.parse(typed)
    assert not recwarn


@pytest.mark.parametrize("key", ["width", "inputs"])
def test_a_project_with_a_huge_count_is_refused(key, tmp_path):
    members = members_of((ROOT / "tests/files/projects/version-1.gpdesk").read_bytes())
    document = re.sub(rf'"{key}": \d+', f'"{key}": {10**6}', members["project.json"].decode())
    (tmp_path / "huge").write_bytes(zipped(members | {"project.json": document}))
    with pytest.raises(InputError, match="damaged"):
        project.load(tmp_path / "huge")


def test_a_gap_too_small_for_a_double_does_not_stop_a_fit():
    fit = gpdesk.fit([0, 5e-324, 1, 2, 3], [1, 1, 3, 2, 1], kernel="rbf")
    assert np.isfinite(fit.predict([1.5]).mean).all()


def test_a_project_whose_numbers_have_labels_is_refused(tmp_path):
    members = members_of((ROOT / "tests/files/projects/version-2.gpdesk").read_bytes())
    document = members["project.json"].decode()
    document = re.sub(r'("name": "depth",[^}]*?"levels": )\[\]', r'\1["x"]', document)
    (tmp_path / "odd").write_bytes(zipped(members | {"project.json": document}))
    with pytest.raises(InputError, match="damaged"):
        project.load(tmp_path / "odd")


if __name__ == "__main__":
    for name in sys.argv[1].split(","):
        fuzz(name, int(sys.argv[2]), int(sys.argv[3]))
