"""Fields on a plane and on the globe: their distances, their choice, and maps of many cells."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates, western_edge
from gpdesk.gp.kernels import formula
from gpdesk.gp.selection import maps, search
from gpdesk.gp.selection.moves import fields
from gpdesk.gp.solvers import tiles
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.neighbours import kriging
from gpdesk.gp.solvers.neighbours.solver import Neighbours
from tests.gp.fields import chords, simulated

JAGGED = [(0.5, 0.3, 0.3, 0, 1)]


def survey(count, terms=JAGGED, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=(count, 2))
    return x, simulated(x, terms, rng) + rng.normal(0, noise, count)


def grid(side):
    return np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 2), axis=-1).reshape(-1, 2)


def fields_of(model):
    return [factor for factor in model.kernel.factors if factor.family.kind == "field"]


@pytest.mark.parametrize(
    ("a", "b", "kilometres"),
    [
        ((0, 0), (0, 1), 111.19),
        ((10, 60), (11, 60), 55.60),
        ((179.5, 0), (-179.5, 0), 111.19),
        ((-10, 20), (350, 20), 0),
        ((0, 89.5), (180, 89.5), 111.19),
        ((17, -90), (-120, -90), 0),
        ((-0.1278, 51.5074), (2.3522, 48.8566), 343.5),  # London and Paris
    ],
)
def test_distances_on_the_globe_are_kilometres(a, b, kilometres):
    kernel = formula.parse("matern12(length=100, amplitude=1, on=globe)").bound(2)
    found = kernel.matrix(np.array([a], float), np.array([b], float))
    assert -100 * np.log(found.item()) == pytest.approx(kilometres, abs=0.05)


@pytest.mark.parametrize(("angle", "north", "east"), [(0, 300, 50), (90, 50, 300)])
def test_an_angle_on_the_globe_counts_from_the_local_north(angle, north, east):
    text = f"matern12(length=300, width=50, angle={angle}, amplitude=1, on=globe(180, 60))"
    places = np.array([[180, 60], [180, 60.1], [-179.8, 60]])
    found = formula.parse(text).bound(2).matrix(places[:1], places[1:])[0]
    assert_allclose(-np.log(found), [11.12 / north, 11.12 / east], rtol=0.005)


def test_a_survey_across_the_date_line_is_whole():
    assert western_edge(np.array([-178.0, 175, 179, -171])) == 175
    assert western_edge(np.array([-20.0, 5, 30])) == -20


def test_a_map_does_not_change_when_it_is_moved_across_the_date_line():
    x, y = survey(60)
    here = x * 10 + [20, 40]
    there = np.column_stack([(here[:, 0] + 155 + 180) % 360 - 180, here[:, 1]])
    found = [gpdesk.fit(p[:50], y[:50], lonlat=True).predict(p[50:]) for p in (here, there)]
    assert_allclose(found[0].mean, found[1].mean, atol=0.02)
    assert_allclose(found[0].sd, found[1].sd, rtol=0.03)


def test_kriging_around_a_pole_agrees_with_the_haversine_formula():
    x, y = survey(50)
    x = x * [360, 8] + [-180, 82]
    new = np.array([[0, 90], [77, 90], [180, 86], [-180, 86]])
    kernel = "matern12(length=400, amplitude=1)"
    fit = gpdesk.fit(x, y, kernel=kernel, noise=0.1, mean="zero", lonlat=True)
    weights = np.linalg.solve(np.exp(-chords(x, x) / 400) + 0.01 * np.eye(50), y)
    assert_allclose(fit.predict(new).mean, np.exp(-chords(new, x) / 400) @ weights, atol=1e-6)


def test_a_latitude_beyond_90_is_refused():
    x, y = survey(40)
    with pytest.raises(InputError, match="atitude"):
        gpdesk.fit(x * 120, y, lonlat=True)
    with pytest.raises(InputError, match="atitude"):
        gpdesk.fit(pd.DataFrame(x * 120, columns=["lon", "lat"]), y)
    with pytest.raises(InputError, match="atitude"):
        gpdesk.fit(x, y, kernel="matern12", lonlat=True).predict([[0, 91]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("matern12(on=moon)", "plane or globe"),
        ("matern12(angle=30, on=globe)", "With an angle"),
        ("matern12(angle=30, on=globe(0, 91))", "plane or globe"),
        ("matern12(angle=30, on=globe(east, 1))", "cannot be read"),
        ("matern12(on=plane, inputs=[1, 2, 3])", "two inputs"),
        ("matern12(length=[1, 2], on=plane)", "length"),
        ("periodic(on=plane)", "on"),
    ],
)
def test_a_field_that_makes_no_sense_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        formula.parse(text)


def test_a_field_needs_both_of_its_inputs():
    with pytest.raises(InputError):
        gpdesk.fit(np.arange(9.0), np.arange(9.0) ** 2, kernel="matern12(on=plane)")


def test_names_give_the_coordinates_in_any_order():
    x, y = survey(60)
    x = x * 3 + [8, 46]
    named = gpdesk.fit(pd.DataFrame({"Latitude": x[:, 1], "Longitude": x[:, 0]}), y)
    told = gpdesk.fit(x, y, lonlat=True)
    assert named.data.coordinates == Coordinates(1, 0, lonlat=True)
    assert "on=globe" in named.kernel
    assert_allclose(named.predict(x[:, ::-1] + 0.1).mean, told.predict(x + 0.1).mean, atol=0.05)


@pytest.mark.parametrize(("angle", "lonlat"), [(35, False), (120, None)])
def test_a_grain_is_found_with_or_without_being_told_of_a_map(angle, lonlat):
    x, y = survey(200, [(1.5, 0.4, 0.1, angle, 1)])
    (field,) = fields_of(gpdesk.fit(x, y, lonlat=lonlat)._core.model)
    length, width, found = field.numbers
    assert (found + 90 * (width > length)) % 180 == pytest.approx(angle, abs=6)
    assert 2.5 < max(length / width, width / length) < 6


def test_a_plane_is_no_map():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(100, 2))
    fit = gpdesk.fit(x, x @ [2, -1] + rng.normal(0, 0.1, 100))
    assert not any(fields_of(each.model) for each in fit._core.model.components)


@pytest.mark.parametrize(("length", "width", "hedged"), [(0.3, 0.13, True), (0.5, 0.05, False)])
def test_one_jagged_field_hedges_a_choice_unless_it_predicts_far_worse(length, width, hedged):
    x, y = survey(150, [(1.5, length, width, 60, 1)], noise=0.3)
    *_, last = gpdesk.fit(x, y, lonlat=False)._core.model.components
    (field,) = fields_of(last.model)
    assert (field.family.name == "matern12" and not field.family.rotated) == hedged


def test_a_large_map_has_no_plane_and_is_as_good_without_names(monkeypatch):
    for module in search, fields:
        monkeypatch.setattr(module, "LARGE", 400)
    for name, size in ("_SPARSE", 150), ("_DENSE", 400), ("_PATCH", 32):
        monkeypatch.setattr(maps, name, size)
    x, y = survey(800, [(0.5, 0.2, 0.2, 0, 1)])
    y += 8 * x[:, 0]
    gap = np.hypot(*(x - 0.5).T) < 0.15
    fits = [gpdesk.fit(x[~gap], y[~gap], lonlat=lonlat) for lonlat in (False, None)]
    for fit in fits:
        low, high = fit.predict(x[gap]).interval(observed=True)
        assert fit._core.model.mean == "constant"
        assert fields_of(fit._core.model)
        assert len(fit.data) == np.sum(~gap)
        assert np.mean((low < y[gap]) & (y[gap] < high)) > 0.85
    named, arrays = (np.std(fit.predict(x[gap]).mean - y[gap]) for fit in fits)
    assert arrays < 1.1 * named


def test_a_broad_field_starts_with_the_grain_of_the_fine_one():
    text = "matern52(length=~10, on=plane) + matern12(length=4, width=1, angle=30, on=plane)"
    broad, fine = formula.parse(text).bound(2).terms
    (found,) = fields.with_grain_of(fine, broad).factors
    assert (found.family.name, found.numbers) == ("matern52", [20, 5, 30])
    assert fields.with_grain_of(broad, fine) == fine


def solver(kind, text, x, y):
    observations = Observations(x, np.column_stack([y, np.ones(len(y))]), np.full(len(y), 0.01))
    return kind(formula.parse(text).bound(x.shape[1]), observations, 1.0)


@pytest.mark.parametrize(
    ("text", "scale", "shift"),
    [
        ("matern12(length=0.3, on=plane)", 1, 5e6),
        ("matern32(length=0.5, width=0.08, angle=120, on=plane)", 1, 0),
        ("matern12(length=900, on=globe)", (360, 20), (-180, 70)),
        ("matern52(length=[0.2, 30])", (1, 100), 0),
        ("matern32(length=0.2, on=plane) + after(at=0.52, width=0.001, inputs=1)", 1, 0),
    ],
)
def test_tiles_agree_with_the_full_prediction(monkeypatch, text, scale, shift):
    (x, y), cells = survey(150), grid(200) * scale + shift
    dense, used = solver(Dense, text, x * scale + shift, y), []
    in_full = dense._in_full
    monkeypatch.setattr(dense, "_in_full", lambda x: used.append(len(x)) or in_full(x))
    found, true = dense.predict(cells), in_full(cells)
    assert sum(used) < len(cells) / 3 or "after" in text
    assert (0.02 * np.sqrt(true.variance) > abs(found.means - true.means).T).all()
    assert_allclose(found.variance, true.variance, rtol=0.02)


def test_tiles_take_points_along_a_line_and_a_third_input_that_is_held():
    x, y = survey(150)
    dense = solver(Dense, "matern32(length=0.3)", np.column_stack([x, x[::-1, 0]]), y)
    line = np.linspace([0, 0.1], [1, 0.7], 40_000)
    for places in line, grid(200):
        cells = np.column_stack([places, np.full(len(places), 0.4)])
        assert tiles.suits(dense.kernel, dense.observations.x, cells)
        found, true = dense.predict(cells), dense.predict(cells[::7])
        assert_allclose(found.means[::7], true.means, atol=0.003)
        assert_allclose(found.variance[::7], true.variance, rtol=0.02)


@pytest.mark.parametrize("term", [(0.5, 0.3, 0.3, 0, 1), (1.5, 0.3, 0.1, 40, 1)])
def test_cells_that_share_a_neighbourhood_agree_with_the_exact_prediction(monkeypatch, term):
    text = "matern{:.0f}2(length={}, width={}, angle={}, on=plane)".format(2 * term[0], *term[1:4])
    (x, y), cells, sizes = survey(700, [term]), grid(75), []
    order, groups = np.lexsort(x.T[::-1]), kriging.Kriging._groups
    monkeypatch.setattr(
        kriging.Kriging, "_groups", lambda *all: sizes.append(all[-1].shape[1]) or groups(*all)
    )
    found, true = (solver(k, text, x[order], y[order]).predict(cells) for k in (Neighbours, Dense))
    assert max(sizes) >= 32
    misses = abs(found.means - true.means)[:, 0] / np.sqrt(true.variance)
    assert misses.mean() < 0.05
    assert misses.max() < 0.5
    assert_allclose(np.sqrt(found.variance), np.sqrt(true.variance), rtol=0.05)
