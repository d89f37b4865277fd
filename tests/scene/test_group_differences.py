"""Differences between groups, and each group's features, against the curves that made the data."""

import re
from dataclasses import replace

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.groups import Difference, differences, sharing
from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.groups import _sentence, group_differences, group_features, resolved
from gpdesk.scene.axes import fitted_view
from gpdesk.scene.requests import Contrast, Span
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import DAY, Column, Table

T = np.linspace(0, 10, 21)
RISE = 2 + 5 * T / (2 + T)
KERNEL = "matern52(inputs=2) + offset(inputs=1) + matern52(inputs=2) * offset(inputs=1)"


def study(curves, kind="number"):
    """A fit and its measurements, from each label's x and y. The category is the first input."""
    x, y = (np.concatenate([own[i] for own in curves.values()]) for i in (0, 1))
    group = np.repeat(np.arange(len(curves)), [len(own[0]) for own in curves.values()])
    table = Table.of(
        Column("arm", Cells.of(group), kind="category", levels=tuple(curves)),
        Column("time", Cells.of(x * DAY), kind=kind)
        if kind == "date"
        else Column("time", Cells.of(x), "h"),
        Column("mass", Cells.of(y + np.random.default_rng(0).normal(0, 0.05, len(y))), "g"),
    )
    measurements = Measurements(table, Roles((0, 1), 2))
    data = measurements.data()
    model = ModelOptions(KERNEL, noise=0.05, training="ml").model().bound_to(data)
    return learn(model, data), measurements


def sentences(curves, **options):
    return group_differences(*study(curves, **options), None, 0.95).sentences


def test_of_too_many_groups_the_first_are_compared_and_any_other_on_request(monkeypatch):
    monkeypatch.setattr("gpdesk.scene.answers.groups.MOST_COMPARED", 2)
    x = np.linspace(0, 3, 8)
    own = study({f"lot {g}": (x, np.sin(x) + g) for g in range(4)})
    found = group_differences(*own, Contrast("lot 2"), 0.95)
    assert found.groups == (0, 1)
    assert found.sentences[0].startswith("Only the first 2 of the 4 groups")
    last = group_differences(*own, Contrast("lot 1", "lot 3"), 0.95)
    assert last.table.columns[2].values == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(
    ("other", "shared"),
    [(RISE, "same"), (RISE + 1, "offset"), (1.5 * RISE, "factor"), (RISE + np.sin(T), "shapes")],
)
def test_sharing_names_the_relation_that_made_the_data(other, shared):
    assert sharing(study({"a": (T, RISE), "b": (T, other)})[0]) == shared


def test_curves_that_reach_zero_are_called_scaled_only_if_they_are():
    early, late = (5 / (1 + np.exp(2 * (T - half))) + 0.1 for half in (4, 6))
    assert sharing(study({"a": (T, early - 0.06), "b": (T, late - 0.06)})[0]) == "shapes"
    assert sharing(study({"a": (T, RISE - 2.1), "b": (T, 1.5 * (RISE - 2.1))})[0]) == "factor"


def test_a_difference_over_doses_with_a_blank_is_drawn_on_the_log_scale_of_the_plot():
    doses = np.append(0, np.geomspace(0.01, 100, 20))
    measurements = study({"a": (doses, RISE), "b": (doses, RISE + 1)})[1]
    data = measurements.data()
    model = ModelOptions(KERNEL, noise=0.05, log_inputs=[2]).model().bound_to(data)
    view = group_differences(learn(model, data), measurements, None, 0.95).traces.view
    blank, *decades = view.across(np.array([0, 0.1, 1, 10, 100]))
    assert (blank, decades[-1]) == pytest.approx((0, view.width))
    assert np.ptp(np.diff(decades)) < 1e-6


def test_curves_that_cross_are_higher_on_one_side_and_lower_on_the_other():
    text = sentences({"drug": (T, RISE + (T - 5) / 5), "Placebo": (T, RISE)})[0]
    assert re.fullmatch(
        r"drug is higher than Placebo for time above 5\.\d+ h, by up to (1\.0|0\.9)\d* g \(.*\); "
        r"and lower for time below 4\.\d+ h, by up to (1\.0|0\.9)\d* g \(.*\)\.",
        text,
    )


def test_dates_are_spoken_of_as_dates():
    text = sentences({"old": (T, RISE), "new": (T, RISE + (T - 5) / 5)}, kind="date")[0]
    assert "higher than old for time after 1970-01-06" in text


def test_equal_groups_get_a_bound_and_a_band_wider_than_a_pointwise_one():
    fit, measurements = study({"one": (T, RISE), "two": (T, RISE)})
    text = group_differences(fit, measurements, None, 0.95).sentences[0]
    assert text.startswith("No clear difference between two and one; any is smaller than 0.")
    fit, _ = study({"one": (T, RISE), "two": (T, RISE + np.sin(T))})
    found = differences(fit, 0, [1])[1]
    sd = fit.difference(np.c_[1 + 0 * found.x, found.x], np.c_[0 * found.x, found.x]).sd
    assert 2.5 < ((found.high - found.median) / sd).mean() < 3.5
    assert (np.abs(found.median - np.sin(found.x)) < found.high - found.median).all()


def test_groups_are_compared_only_where_both_have_rows():
    curves = {
        "early": (T[:12], RISE[:12]),
        "mid": (T[6:], RISE[6:] + 1),
        "late": (T[14:], RISE[14:]),
    }
    fit, measurements = study({**curves, "lone": (T[:1], RISE[:1]), "lost": ([], [])})
    assert [
        text.split(", by")[0]
        for text in group_differences(fit, measurements, None, 0.95).sentences[:4]
    ] == [
        "mid is higher than early for time from 3 to 5.5 h",
        "late cannot be compared: it has no range of time in common with early.",
        "lone cannot be compared: it has only one row.",
        "lost cannot be compared: it has no rows.",
    ]
    with pytest.raises(gpdesk.InputError, match="lost has no rows"):
        group_differences(fit, measurements, Contrast("lost"), 0.95)
    found = group_features(fit, measurements, Span("", ""), 0.95)
    assert found.texts[1][3:] == ["only one row", "no rows"]
    assert "For early, mid and late, the range goes beyond the rows." in found.remark
    assert resolved(Contrast("gone", "gone"), measurements) == Contrast("early")


@pytest.mark.parametrize(
    "labels", [("drug in DMSO", "DMSO"), ("WT treated", "WT control"), ("drug", "0.1% DMSO")]
)
def test_the_control_is_the_group_that_is_nothing_else(labels):
    assert resolved(None, study(dict.fromkeys(labels, (T, RISE)))[1]).control == labels[1]


def test_the_fitted_view_leaves_out_hidden_groups():
    scene = Scene.imported(study({"a": (T, RISE), "b": (T, RISE + 100)})[1], Source("a"))

    def top(*hidden):
        display = replace(scene.display, hidden_groups=hidden)
        return fitted_view(replace(scene, display=display), scene.model).top

    assert RISE.max() < top("b") < 10
    assert top("a", "b") == top() > 100


def test_each_group_has_its_own_area_peak_and_steepest_slope():
    fit, measurements = study({"a": (T, np.sin(T / 2)), "b": (T, 2 * np.sin(T / 2))})
    table = group_features(fit, measurements, Span("1", "9"), 0.99).table
    area = 2 * (np.cos(0.5) - np.cos(4.5))
    change = np.sin(4.5) - np.sin(0.5)
    truths = (
        [area, 2 * area],
        [change, 2 * change],
        [1, 2],
        [np.pi] * 2,
        [-0.5, -1],
        [2 * np.pi] * 2,
    )
    for i, truth in enumerate(truths):
        value, low, high = (column.values for column in table.columns[1 + 3 * i : 4 + 3 * i])
        assert ((low < truth) & (truth < high)).all()
        assert value == pytest.approx(truth, rel=0.1)


def test_a_comparison_can_be_cancelled():
    fit, _ = study({"a": (T, RISE), "b": (T, RISE)})
    with pytest.raises(Cancelled), cancel_when(lambda: True):
        differences(fit, 0, [1])


def test_each_groups_change_leaves_out_where_it_began():
    fit, measurements = study({"control": (T, 2 + T), "fed": (T, 30 + 2 * T)})
    table = group_features(fit, measurements, Span("", ""), 0.95).table
    assert table.columns[table.named("change")[0]].values == pytest.approx([10, 20], abs=0.2)


def test_the_near_end_of_a_clear_difference_is_not_rounded_to_zero():
    x, ones = np.arange(3.0), np.ones(3)
    found = Difference(x, 80 * ones, 3 * ones, 160 * ones, np.array([0, -9, 9]))
    assert "by up to 80 g (3 to 160)" in _sentence(
        found, "fed", "control", Column("t", Cells.of(x)), "g"
    )


def test_groups_that_start_apart_are_also_compared_for_their_gains():
    apart = sentences({"control": (T, RISE), "fed": (T, RISE + 3 + T / 5)})[0]
    assert float(re.search(r"changes by ([\d.]+) g", apart)[1]) == pytest.approx(2, abs=0.15)
    assert "changes by" not in sentences({"control": (T, RISE), "fed": (T, RISE + T / 5)})[0]
