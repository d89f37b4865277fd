import errno
import json
import os
import runpy
import struct
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from xlsxwriter import Workbook

import gpdesk
from gpdesk import cli
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.scene.figure_style import FigureStyle, Page
from gpdesk.scene.scene import Scene
from gpdesk.scene.trained import Trained
from tests.files.specimen import specimen
from tests.scene.examples import MANUAL_MEAN, PLACES, PRIMER_X, PRIMER_Y, TRAINED_MEAN, primer

FILES = {
    "primer.csv": "x,y\n-2,0.5\n0,1.2\n1,0.9\n2,3.3\n",
    "at.csv": "x\n-3\n-1\n0.5\n1.5\n3\n",
    "wide.csv": "a,b,y,e,site\n0,5,1,0.2,p\n1,3,2,0.4,q\n2,4,,0.2,p\n3,1,5,0.2,q\n4,2,4,0.6,p\n",
    "dates.csv": "day,y\n01/02/1960,1\n02/03/1960,2\n03/04/1960,4\n",
    "codes.csv": "x,y\n1,-1e30\n2,-999\n3,4\n",
    "one.csv": "x,y\n1,2\n",
    "header.csv": "x,y\n",
    "empty.csv": "",
    "text.gpdesk": "x,y\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture
def run(capsys):
    def run(line):
        status = cli.run(line.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def fit(run):
    def fit(line):
        result = run(f"fit {line} --json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return fit


def assert_agrees(found, expected):
    prediction = expected.predict(found["x"])
    assert (found["kernel"], found["parameters"]) == (expected.kernel, expected.parameters)
    assert found["log_marginal_likelihood"] == expected.log_marginal_likelihood
    assert (found["solver"], found["exact"]) == (expected.solver, expected.exact)
    assert found["mixture"] == expected.models
    for name in "mean", "sd", "sd_observed":
        assert_allclose(found[name], getattr(prediction, name), rtol=1e-9)


def test_the_defaults_are_those_of_python(fit):
    found = fit("primer.csv")
    assert (found["rows"], found["skipped"], len(found["x"])) == (4, 0, 200)
    assert_agrees(found, gpdesk.fit(PRIMER_X, PRIMER_Y))


def test_several_inputs_and_error_bars_give_the_numbers_of_python(fit):
    found = fit("wide.csv --x A --x 2 --y y --error e --mean linear --noise ~0.5")
    x = [[0, 5], [1, 3], [3, 1], [4, 2]]
    assert (found["x"], found["rows"], found["skipped"]) == (x, 4, 1)
    errors = [0.2, 0.4, 0.2, 0.6]
    assert_agrees(found, gpdesk.fit(x, [1, 2, 5, 4], errors, mean="linear", noise="~0.5"))


def test_half_widths_are_turned_into_standard_deviations(fit):
    found = fit("wide.csv --x a --y y --error e --error-kind 95 --noise 0 --kernel white")
    scatter = np.square(found["sd_observed"]) - np.square(found["sd"])
    assert_allclose(scatter, (0.3 / 1.959964) ** 2, rtol=1e-5)


def test_the_primer_is_trained(fit):
    model = "--kernel rbf --noise 1e-4 --mean zero --training ml --solver dense"
    found = fit(f"primer.csv {model} --at at.csv")
    assert found["x"] == PLACES
    assert_allclose(found["mean"], TRAINED_MEAN, atol=1e-3)


def test_predictions_are_printed_as_csv_with_dates_as_dates(run, fit):
    header, *rows = run("fit dates.csv --dates mdy --grid 2").out.splitlines()
    assert (
        header
        == "day,mean,sd,sd_observed,low 95%,high 95%,low_observed 95%,high_observed 95%,median"
    )
    assert [row[:11] for row in rows] == ["1960-01-02,", "1960-03-04,"]
    assert fit("dates.csv --dates dmy --grid 2")["x"] == ["1960-02-01", "1960-04-03"]


def test_one_row_can_be_fitted(fit):
    assert fit("one.csv --grid 1")["mean"] == pytest.approx([2])


def test_table_takes_negative_codes_for_missing(run):
    assert run("table codes.csv --missing -1e30 --missing -999").out == "x,y\n1,\n2,\n3,4\n"


def test_table_settles_decimal_marks_damaged_cells_and_sheets(run):
    Path("marks.tsv").write_text("x\ty\n1\t1,234\n2\t2,345\n")
    assert run("table marks.tsv --decimal ,").out == "x,y\n1,1.234\n2,2.345\n"
    assert run("table marks.tsv --decimal .").out == "x,y\n1,1234\n2,2345\n"
    Path("bad.csv").write_text("x,y\n" + "1,2.5\n" * 20 + "2,3..1\n3,4\n")
    assert "--damaged" in run("table bad.csv").err
    assert run("table bad.csv --damaged missing").out.endswith("\n2,\n3,4\n")
    with Workbook("book.xlsx") as book:
        for name in "first", "second":
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, ["x", 1, 2])
            sheet.write_column(0, 1, [name, 3, 4])
    assert run("table book.xlsx --sheet second").out == "x,second\n1,3\n2,4\n"


@pytest.mark.parametrize(
    ("saved", "options", "mean"),
    [
        (Project(primer("prior")), "", [0] * 5),
        (Project(primer()), "", MANUAL_MEAN),
        (Project(primer(noise=5)), "--noise 0.01 --solver dense", MANUAL_MEAN),
        (Project(primer()), "--kernel rbf --noise 1e-4", TRAINED_MEAN),
        (Project(primer("trained"), None, Trained(primer().model, (), True)), "", MANUAL_MEAN),
        (Project(primer("trained", noise=1e-4), None, Trained(primer().model)), "", TRAINED_MEAN),
        (Project(Scene.blank()), "", [0] * 5),
        (Project(replace(Scene.blank(), mode="trained")), "", [0] * 5),
    ],
    ids=["prior", "manual", "noise", "kernel", "trained", "half trained", "blank", "blank trained"],
)
def test_a_project_is_exported_in_its_own_mode(fit, saved, options, mean):
    project.save(Path("work.gpdesk"), saved)
    assert_allclose(fit(f"work.gpdesk --at at.csv {options}")["mean"], mean, atol=1e-3)


def test_a_written_project_gives_the_same_table_and_fit(run, fit):
    first = fit("wide.csv --x a --x b --y y --out work.gpdesk")
    assert fit("work.gpdesk") == first
    assert run("table work.gpdesk").out == FILES["wide.csv"]
    assert_agrees(fit("work.gpdesk --x a"), gpdesk.fit([0, 1, 3, 4], [1, 2, 5, 4]))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("out.CSV", b"x,mean"),
        ("out.tsv", b"x\tmean"),
        ("out.xlsx", b"PK"),
        ("out.json", b'{"rows": 4'),
        ("out.py", b'"""A fit'),
    ],
)
def test_the_suffix_chooses_the_format(run, name, start):
    assert run(f"fit primer.csv --out {name}").out == ""
    assert Path(name).read_bytes().startswith(start)


def alone(line, **streams):
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    command = [sys.executable, "-m", "gpdesk", *line.split()]
    return subprocess.run(command, env=environment, stderr=subprocess.PIPE, check=False, **streams)


def test_figures_are_made_with_no_screen():
    saved = specimen()
    project.save(Path("pins.gpdesk"), replace(saved, scene=replace(saved.scene, lesson=None)))
    project.save(Path("blank.gpdesk"), Project(Scene.blank()))
    jobs = "primer.csv --out a.png --size 127 50.8", "pins.gpdesk --out a.svg"
    for job in *jobs, "blank.gpdesk --out a.pdf":
        result = alone(f"fit {job}")
        assert result.returncode == 0, result.stderr
    assert struct.unpack(">II", Path("a.png").read_bytes()[16:24]) == (1500, 600)  # 300 dpi
    svg = Path("a.svg").read_text("utf-8")
    assert "depth (µm)" in svg
    assert "<image" not in svg
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_ends_in_a_sentence():
    with Path("/dev/full").open("w") as full:
        result = alone("table primer.csv", stdout=full)
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("table absent.csv", "absent.csv"),
        ("fit absent.gpdesk", "absent.gpdesk"),
        ("fit empty.csv", "empty"),
        ("fit header.csv", "no rows"),
        ("fit text.gpdesk", "not a gpdesk project"),
        ("fit dates.csv", "--dates"),
        ("fit wide.csv", "--x and --y"),
        ("fit wide.csv --x 0 --y y", "no column “0”"),
        ("fit wide.csv --x a --y y --error site", "holds text"),
        ("fit wide.csv --x y --y y", "different columns"),
        ("fit wide.csv --x a --y y --category b", "given with --x"),
        ("fit primer.csv --log-input x", "not above 0"),
        ("fit primer.csv --kernel rbf --thorough", 'needs the kernel "auto"'),
        ("fit wide.csv --x a --y y --y b --error e", "needs a single --y"),
        ("fit primer.csv --kernel rbf --kernel linear", "--kernel takes one value"),
        ("table primer.csv --dates dmy --dates mdy", "--dates takes one value"),
        ("table primer.csv --encoding runic", "--encoding"),
        ("fit primer.csv --y y --step 0", "step cannot be 0"),
        ("fit primer.csv --x x --y y --step 2", "row number"),
        ("fit primer.csv --error-kind 95", "--error"),
        ("fit primer.csv --kernel wiggle", "wiggle"),
        ("fit primer.csv --noise -1e-3", "noise"),
        ("fit primer.csv --grid -2", "grid"),
        ("fit primer.csv --at dates.csv --dates dmy", "no column “x”"),
        ("fit primer.csv --out primer.csv", "overwrite"),
        ("fit primer.csv --out a.doc", ".xlsx"),
        ("fit primer.csv --out absent/a.csv", "could not be written"),
        ("fit primer.csv --size 80 60", "--size"),
    ],
)
def test_bad_input_ends_with_status_2_and_its_cause(run, line, cause):
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err.splitlines()[-1]


def test_categories_and_log_inputs_are_those_of_python(fit):
    found = fit("wide.csv --x b --x site --x e --y y --log-input b --category e")
    assert found["x"][1] == [3, "q", "0.4"]
    x = [[5, 0, 0], [3, 1, 1], [1, 1, 0], [2, 0, 2]]
    assert_agrees(found | {"x": x}, gpdesk.fit(x, [1, 2, 5, 4], categories=[2, 3], log_inputs=[1]))


def test_a_script_and_a_project_keep_categories_and_log_inputs(fit, run):
    found = fit("wide.csv --x b --x site --y y --log-input b --out work.gpdesk")
    assert fit("work.gpdesk") == found
    assert run("fit work.gpdesk --out work.py").status == 0
    assert_allclose(runpy.run_path("work.py")["prediction"].mean, found["mean"])


@pytest.mark.parametrize(("second", "text"), [("b", "Uncertainty"), ("site", "a new measurement")])
def test_the_figure_of_several_inputs_is_a_map_or_the_profiler(qapp, run, second, text):
    assert run(f"fit wide.csv --x a --x {second} --y y --out a.svg").status == 0
    assert text in Path("a.svg").read_text(encoding="utf-8")


def test_a_figure_has_its_projects_style_and_size_unless_another_is_given(qapp, run):
    saved, style = specimen(), FigureStyle("Growth", page=Page(85, 65))
    scene = replace(saved.scene, lesson=None, figure=style)
    project.save(Path("f.gpdesk"), replace(saved, scene=scene))
    for option, size in ("", (85, 65)), ("--size 120 70", (120, 70)):
        assert run(f"fit f.gpdesk --out f.svg {option}").status == 0
        svg = Path("f.svg").read_text(encoding="utf-8")
        assert 'width="{}mm" height="{}mm"'.format(*size) in svg
        assert ">Growth</text>" in svg


def test_a_lesson_is_taken_at_its_last_step(run):
    saved = specimen()
    lesson = replace(saved.scene.lesson, at=0)
    project.save(Path("l.gpdesk"), replace(saved, scene=replace(saved.scene, lesson=lesson)))
    result = json.loads(run("fit l.gpdesk --at at.csv --json").out)
    assert_allclose(result["mean"], MANUAL_MEAN, atol=1e-7)


def test_a_report_says_what_was_done_and_keeps_names_as_text(qapp, run):
    x = np.sort(np.random.default_rng(1).uniform(0, 10, 40))  # Even x would make a series.
    y = x + np.random.default_rng(0).normal(0, 0.3, 40)
    np.savetxt("line.csv", np.c_[x, y], "%.4f", ",", header="a<b,<i>c</i>", comments="")
    for options in "--report found.html", "--kernel matern52 --training ml --report typed.html":
        assert run(f"fit line.csv {options}").status == 0
    found, typed = (Path(f"{name}.html").read_text("utf-8") for name in ("found", "typed"))
    assert "&lt;i&gt;c&lt;/i&gt; against a&lt;b" in found
    assert "<i>" not in found
    assert ("A search chose" in found, "A search chose" in typed) == (True, False)
    assert ("priors" in found, "priors" in typed) == (True, False)
    assert run("fit line.csv --report report.doc").status == 2


def test_a_first_column_called_y_is_what_is_predicted(fit):
    Path("turned.csv").write_text("y,x\n0.5,-2\n1.2,0\n0.9,1\n3.3,2\n")
    assert fit("turned.csv") == fit("primer.csv")


def test_a_joined_date_can_be_x_and_is_never_taken_for_y(run):
    Path("parts.csv").write_text("year,month,rain\n2020,12,1\n2021,1,3\n2021,2,2\n")
    by_date = json.loads(run("fit parts.csv --x date --y rain --grid 2 --json").out)
    assert by_date["x"] == ["2020-12-01", "2021-02-01"]
    assert run("fit parts.csv --x year --x month").status == 0


def test_midnight_keeps_its_time_among_other_times(run):
    Path("log.csv").write_text("t,y\n2021-03-14 00:00,1\n2021-03-15 00:00,2\n")
    times = ["2021-03-14T00:00:00", "2021-03-14T12:00:00", "2021-03-15T00:00:00"]
    assert json.loads(run("fit log.csv --grid 3 --json").out)["x"] == times
    assert [
        line.split(",")[0] for line in run("fit log.csv --grid 3").out.split("\n")[1:4]
    ] == times


def test_rows_of_empty_cells_are_not_named_among_the_lines_left_out(run):
    Path("gaps.csv").write_text("x,y\n1,2\n,\n# note\n3,4\n")
    assert run("table gaps.csv").err == "gpdesk: Left out 1 line: comment.\n"


@pytest.mark.parametrize(
    ("text", "options", "status", "said"),
    [
        ("y\n1\n3\n", "", 0, "set against its row number"),
        ("s,y\nAnn,1\nBo,3\nCy,2\n", "--x s", 0, "“s” holds text that differs in every row"),
        ("s,a,b\nAnn,1,2\nBo,3,5\n", "", 0, "Fitting “b” against “a”"),
        ("a,b,notes\n1,2,\n3,5,\n", "", 0, "Fitting “b” against “a”"),
        ("x,y\n1,\n2,\n", "", 2, "“y” of odd.csv has no values"),
        (
            "x,s,y\n1,Bern,2\n2,bern.,3\n",
            "--x x --x s",
            0,
            "“Bern” and “bern.” in “s” count as two",
        ),
    ],
)
def test_a_likely_slip_in_the_file_is_named(run, text, options, status, said):
    Path("odd.csv").write_text(text)
    result = run(f"fit odd.csv {options}")
    assert result.status == status
    assert said in result.err


def test_another_y_or_transform_leaves_behind_what_was_in_the_old_units(run, fit):
    run("fit wide.csv --x a --y y --error e --noise 3 --out old.gpdesk")
    assert fit("old.gpdesk --y b")["sd_observed"] == pytest.approx(
        fit("wide.csv --x a --y b --noise 3")["sd_observed"]
    )
    assert fit("old.gpdesk --transform log")["parameters"]["noise"] < 1


def test_a_projects_own_columns_keep_its_values_and_new_bars_are_standard_deviations(run, fit):
    project.save(Path("blank.gpdesk"), Project(primer().with_response(model=Scene.blank().model)))
    assert fit("blank.gpdesk --y y")["parameters"] == fit("blank.gpdesk")["parameters"]
    run("fit wide.csv --x a --y y --error b --error-kind 95 --out wide.gpdesk")
    assert fit("wide.gpdesk --error e")["sd"] == pytest.approx(
        fit("wide.csv --x a --y y --error e")["sd"]
    )


def test_a_project_that_uses_a_column_twice_is_fitted_as_it_was_saved(fit):
    scene = primer()
    twice = replace(scene.measurements, roles=replace(scene.measurements.roles, error=1))
    project.save(Path("twice.gpdesk"), Project(scene.with_response(measurements=twice)))
    assert fit("twice.gpdesk")["rows"] == 4


def test_an_encoding_can_be_named_and_a_project_keeps_it(run):
    Path("ru.csv").write_text("Время,Масса\n1,2\n3,4\n", "cp1251")
    assert "--encoding" in run("table ru.csv").err
    assert run("table ru.csv --encoding cp1251").out == "Время,Масса\n1,2\n3,4\n"
    assert run("fit ru.csv --encoding cp1251 --y Масса --out ru.gpdesk").status == 0
    assert project.load(Path("ru.gpdesk")).scene.source.options.encoding == "cp1251"


def test_rows_can_be_numbered_from_a_start_by_a_step(fit):
    assert fit("wide.csv --x row --y b --grid 2")["x"] == [1, 5]
    found = fit("wide.csv --y b --start -1e-1 --step 0.1 --grid 2 --out w.gpdesk")
    assert_agrees(found, gpdesk.fit([-0.1, 0, 0.1, 0.2, 0.3], [5, 3, 4, 1, 2]))
    assert fit("w.gpdesk --grid 2")["x"] == [-0.1, 0.3]
    assert fit("w.gpdesk --step 1 --grid 2")["x"] == [-0.1, 3.9]
    assert fit("at.csv --step 2 --grid 2")["x"] == [1, 9]


def test_the_findings_of_the_check_are_told(run):
    x = np.arange(60) / 6
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 60)
    np.savetxt("sound.csv", np.c_[x, y], delimiter=",")
    y[3], y[20] = np.nan, 9
    np.savetxt("slip.csv", np.c_[x, y], delimiter=",")
    sound, slip = run("fit sound.csv --json"), run("fit slip.csv --kernel matern52 --json")
    assert (sound.err, json.loads(sound.out)["findings"]) == ("", [])
    first = json.loads(slip.out)["findings"][0]
    assert (slip.status, first["alarm"], first["rows"]) == (0, True, [21])
    assert first["sentence"] in run("fit slip.csv --kernel matern52").err


def test_a_pipe_that_windows_has_closed_is_no_failure(tmp_path, monkeypatch):
    def write(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    with (tmp_path / "pipe").open("w") as pipe:
        closed = SimpleNamespace(write=write, writelines=write, fileno=pipe.fileno)
        monkeypatch.setattr(sys, "stdout", closed)
        assert cli.run(["table", "primer.csv"]) == 0


def test_a_table_is_not_written_over_the_data_file_of_a_project(run):
    before = Path("primer.csv").read_bytes()
    assert run("fit primer.csv --out saved.gpdesk").status == 0
    assert "overwrite primer.csv" in run("fit saved.gpdesk --out primer.csv").err
    assert Path("primer.csv").read_bytes() == before


@pytest.fixture
def doses():
    x = np.geomspace(0.01, 100, 30)
    y = np.sqrt(x) * np.exp(np.random.default_rng(0).normal(0, 0.2, 30))
    np.savetxt("doses.csv", np.c_[x, y], "%.17g", ",", header="dose,mass", comments="")
    return x, y


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--log-input dose --transform sqrt", {"log_inputs": [1], "transform": "sqrt"}),
        (
            "--transform none --noise constant --no-robust --no-log-inputs",
            {"transform": "none", "noise": "constant", "robust": False, "log_inputs": []},
        ),
        ("--kernel rbf --copies-once", {"kernel": "rbf", "copies_once": True}),
    ],
)
def test_the_choices_are_those_of_python(fit, doses, flags, options):
    assert_agrees(fit(f"doses.csv {flags}"), gpdesk.fit(*doses, **options))


def test_the_description_is_told_in_the_names_of_the_columns(run, fit, doses):
    description = fit("doses.csv")["description"]
    assert description.startswith("mass follows")
    assert f"gpdesk: {description}\n" in run("fit doses.csv").err


def test_a_saved_mixture_is_exported_without_another_search(qapp, run, fit, doses):
    assert run("fit doses.csv --out work.gpdesk").status == 0
    entries = [
        {"weight": 0.75, "kernel": "rbf(length=~90, amplitude=~5)", "noise": "~0.5"},
        {
            "weight": 0.25,
            "kernel": "matern12(length=~90, amplitude=~1)",
            "noise": "~0.2",
            "transform": "log",
        },
    ]
    expected = gpdesk.fit(*doses, mixture=entries)
    saved = project.load(Path("work.gpdesk"))
    trained = Trained(expected.model, finished=True)
    project.save(Path("work.gpdesk"), replace(saved, trained=trained))
    found = fit("work.gpdesk --kernel auto --out work.py --report work.html")
    assert fit("work.gpdesk --transform log")["mixture"] != found["mixture"]
    assert_agrees(found, expected)
    assert_agrees(found, runpy.run_path("work.py")["fit"])
    report = Path("work.html").read_text("utf-8")
    for words in "mixture of 2 models", "25%", "log(mass)", "stacking", found["description"]:
        assert words in report
    paragraph = report.partition("<h2>Methods</h2>")[2].partition("</p>")[0]
    assert "=" not in paragraph
    assert paragraph.index("75%") < paragraph.index("25%")
    assert report.count("length=") == 2


def test_a_thorough_search_is_kept_in_the_project(run):
    assert run("fit primer.csv --thorough --out work.gpdesk").status == 0
    assert project.load(Path("work.gpdesk")).scene.model.thorough


def test_findings_name_the_rows_of_the_table_where_copies_count_once(fit):
    x = np.arange(40) / 6
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 40) + 5 * (np.arange(40) == 20)
    np.savetxt("twice.csv", np.r_[[[0, np.nan]], np.repeat(np.c_[x, y], 2, axis=0)], delimiter=",")
    findings = fit("twice.csv --kernel matern52 --copies-once --robust")["findings"]
    assert [each["rows"] for each in findings if each["kind"] == "outliers"] == [[42, 43]]


def test_the_grid_of_a_mixture_is_its_simplex_lattice(fit):
    runs = "100,0,0,3|0,100,0,5|0,0,100,4|50,50,0,7|50,0,50,2|0,50,50,6|33,33,33,5"
    Path("blend.csv").write_text("a,b,c,y\n" + runs.replace("|", "\n") + "\n")
    found = fit("blend.csv --x a --x b --x c --y y --kernel rbf --grid 5")["x"]
    steps = range(0, 101, 25)
    assert sorted(found) == [[a, b, 100 - a - b] for a in steps for b in steps if a + b <= 100]


def test_of_two_columns_the_one_that_was_set_is_x(run):
    Path("roots.csv").write_text("root,conc\n8,0\n7,0\n7.5,5\n4,5\n1,20\n2,20\n")
    found = run("fit roots.csv --kernel rbf")
    assert found.out.startswith("conc,mean")
    assert "“root” against “conc”" in found.err
    assert run("fit roots.csv --kernel rbf --x 1").out.startswith("root,mean")


def test_a_report_does_not_overwrite_the_figure(run):
    assert "different files" in run("fit primer.csv --out a.pdf --report a.pdf").err


@pytest.mark.parametrize(("last", "place"), [("13/02", "2020-04-03"), ("02/13", "2020-03-04")])
def test_places_take_the_order_of_day_and_month_from_the_data(last, place, run, fit):
    Path("log.csv").write_text(f"day,y\n01/01/2020,1\n02/02/2020,2\n{last}/2020,4\n")
    Path("next.csv").write_text("day\n03/04/2020\n")
    assert run("fit log.csv --kernel rbf --out log.gpdesk").status == 0
    assert fit("log.gpdesk --at next.csv")["x"] == [place]
