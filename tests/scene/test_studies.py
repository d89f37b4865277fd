"""Subjects, groups and a direction: in the guessed roles, in Check and in the description."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gpdesk.analysis.description import describe_columns
from gpdesk.analysis.parts.parts import parts, remarks
from gpdesk.analysis.totals import totals
from gpdesk.files.importing import imported
from gpdesk.files.reading import read_text
from gpdesk.files.reloading import reloaded
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.edits import offers
from gpdesk.table.assigning import measured
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.source import ReadOptions


def study(header="day,size,lamb,feed", count=16, gap=6.0, labels=(1, 2), peak=False) -> str:
    """Subjects whose offsets have an sd of 1, in two groups, measured six times."""
    random = np.random.default_rng(1)
    lines = [header]
    for s, own in enumerate(random.normal(size=count)):
        for t in range(6):
            curve = -((t - 3) ** 2) if peak else 10 * np.tanh(t / 3)
            y = 20 + curve + own + gap * (s % 2) + 0.2 * random.normal()
            lines.append(f"{t},{y:.3f},{s + 1},{labels[s % 2]}")
    return "\n".join(lines) + "\n"


def fitted(text, roles, **options):
    measurements = measured(read_text(text).table, roles)
    model = ModelOptions(training="ml", **options).model()
    return measurements, learn(model, measurements.data())


def check_of(measurements, fit):
    return checked(
        SimpleNamespace(recipe=SimpleNamespace(measurements=measurements), level=0.95), fit
    )


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (study(), Roles((0, 3), 1, subject=2)),
        (study(count=8, labels="ab"), Roles((0, 3), 1, subject=2)),
        (study("dose,size,patient,feed", 4, labels=(7, 7)), Roles((0,), 1, subject=2)),
        (study("day,size,fold,feed", labels=(7, 7)), Roles((0,), 1)),
        (
            "conc,rate,state\n" + "".join(f"{i % 5},{i}.5,{'ab'[i // 5]}\n" for i in range(10)),
            Roles((0, 2), 1),
        ),
        (
            "t,level,run\n" + "".join(f"{i},{i * i % 7}.5,{i // 6 + 1}\n" for i in range(60)),
            Roles((0,), 1),
        ),
    ],
    ids=["numbered", "nested", "named", "folds", "groups last", "runs one after another"],
)
def test_labels_that_recur_along_x_are_subjects_or_groups(text, roles):
    assert likely_roles(read_text(text).table) == roles


def test_codes_of_groups_become_labels_and_still_reload():
    table = read_text(study()).table
    scene = imported(table, likely_roles(table), None, ReadOptions())
    assert scene.table.columns[3].levels == ("1", "2")
    grown = reloaded(scene, read_text(study() + "0,21.5,17,3\n")).scene
    assert grown.table.columns[3].levels == ("1", "2", "3")
    assert len(grown.table) == len(table) + 1


def test_the_subject_is_offered_and_then_the_groups():
    scene = imported(read_text(study()).table, Roles(), None, ReadOptions())
    found = check_of(*fitted(study(), Roles(), kernel="matern52"))
    assert (found.findings[0].new_subject, found.sound) == (2, False)
    scene = offers.with_subject(scene, 2)
    found = check_of(*fitted(study(), scene.measurements.roles, kernel="matern52"))
    assert [f.remedy for f in found.findings if f.new_input == 3] == ["Use “feed” as groups"]
    assert offers.with_category(scene, 3).measurements.levels == (0, 2)


def test_an_input_that_is_nested_in_another_is_offered_as_the_subject():
    text = "day,size,lamb,feed\n" + "".join(
        f"{t},{t + s % 3}.{t * s % 7},s{s},{'ab'[s % 2]}\n" for s in range(8) for t in range(4)
    )
    found = check_of(*fitted(text, Roles((0, 2, 3), 1), kernel="matern52"))
    assert found.findings[-1].new_subject == 2


def test_a_sound_fit_is_scored_on_whole_subjects():
    measurements, fit = fitted(
        study(gap=0), Roles(subject=2), kernel="matern52", direction="rising"
    )
    found = check_of(measurements, fit)
    assert found.sound
    assert not any(finding.alarm or finding.new_input for finding in found.findings)
    assert 0.6 < found.scores.rmse < 1.4  # A row left out alone would miss by about 0.2.
    said = " ".join([describe_columns(fit, measurements), *remarks(fit)])
    assert "only rise" in said
    assert "average subject" in said
    assert "batch" not in said
    total = totals(fit, np.arange(6.0))
    assert total.high[-1] - total.low[-1] == pytest.approx(4 * 6 * found.scores.rmse, rel=0.25)


def test_data_that_turn_go_against_a_direction():
    text = study(gap=0, peak=True)
    measurements, fit = fitted(text, Roles(subject=2), kernel="matern52", direction="rising")
    finding = check_of(measurements, fit).findings[0]
    assert finding.sentence.startswith("The curve may only rise, but the data fall by about")
    assert finding.sentence.endswith("between day 3 and 5.")
    assert finding.changes(fit.model) == replace(fit.model, direction=None)


@pytest.mark.parametrize(("gap", "words"), [(0, "No clear difference"), (6, "from feed 1 up to 2")])
def test_the_description_says_what_groups_share(gap, words):
    kernel = "matern52(inputs=1) + offset(inputs=2) + matern52(inputs=1) * offset(inputs=2)"
    measurements, fit = fitted(study(gap=gap), Roles((0, 3), 1, subject=2), kernel=kernel)
    assert words in describe_columns(fit, measurements)
    assert parts(fit, fit.data.x[:2], ["day", "feed"])[-1].title == "how each feed differs"


@pytest.mark.parametrize(
    ("name", "numbers", "doses", "levels"),
    [
        ("type", (1, 2, 3), 4, ("1", "2", "3")),
        ("passes", (1, 2, 3), 4, ()),
        ("vat", (1, 2, 3), 6, ("1", "2", "3")),
        ("flow", (200, 300), 6, ("200", "300")),
        ("flow", (200, 300, 400), 6, ()),
    ],
)
def test_numbers_open_as_groups_by_their_name_or_their_series(name, numbers, doses, levels):
    rows = "".join(f"{n},{50 * i},{i * i + n / 7}\n" for n in numbers for i in range(doses))
    table = read_text(f"{name},conc,rate\n{rows}").table
    scene = imported(table, likely_roles(table), None, ReadOptions(), guess=True)
    assert scene.measurements.inputs[0].levels == levels
