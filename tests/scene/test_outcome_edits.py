"""Which edits keep an outcome and its limits, and which drop them."""

from dataclasses import replace

import pytest

from gpdesk.errors import InputError
from gpdesk.files.importing import imported
from gpdesk.files.reading import read_text
from gpdesk.files.reading.records import table_of
from gpdesk.gp.model import EVERY_CHOICE
from gpdesk.scene.edits import columns, models, tables
from gpdesk.scene.trained import admitting
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions


@pytest.fixture
def scene():
    text = "x,cases,mass,n\n1,0,500,9\n2,3,700,9\n3,4,900,9\n4,8,800,9\n"
    return imported(table_of(read_text(text)), Roles(), None, ReadOptions())


def kind(scene):
    own = scene.model.likelihood
    return own.outcome, own.low, own.high


def by_hand(scene):
    return models.by_hand(scene, scene.model)


def test_limits_are_scaled_with_y_and_counts_refuse_it(scene):
    limited = models.with_outcome(scene, "number", 0, 16)
    assert kind(columns.scale_to(limited, 1, 1, 2)) == ("number", 1, 3)
    with pytest.raises(InputError, match="cannot be scaled"):
        columns.standardise(models.with_outcome(scene, "counts"), 1)


def test_another_y_starts_as_a_number_of_its_own_size(scene):
    counts = models.with_outcome(scene, "counts")
    assert tables.with_roles(counts, Roles(y=2)).model.automatic == EVERY_CHOICE
    for before in by_hand(counts), by_hand(tables.with_roles(scene, Roles(trials=3))):
        after = tables.with_roles(before, Roles(y=2))
        assert kind(after) == ("number", None, None)
        assert after.model.kernel.terms[0].amplitude.number > 50
    assert kind(tables.with_roles(counts, Roles(x=(0, 2))))[0] == "counts"
    assert kind(tables.with_roles(counts, Roles(error=3)))[0] == "number"


def test_automatic_keeps_the_limits_that_it_could_not_find(scene):
    own = by_hand(scene)
    assert kind(models.automatic(models.with_outcome(own, "number", 0, 14))) == ("number", 0, 14)
    assert models.automatic(models.with_outcome(own, "number", 0)).model == scene.model


def test_a_root_takes_zeros_only_at_a_limit_which_stays(scene):
    leader = replace(scene.model, likelihood=scene.model.likelihood.with_outcome("number", 0.0))
    assert kind(models.with_transform(models.with_limits_of(scene, leader), "sqrt"))[1] == 0
    with pytest.raises(InputError, match="row 1 has 0"):
        models.with_transform(scene, "sqrt")


@pytest.mark.parametrize("text", ["2.5", "<2", "-1"])
def test_counts_are_not_carried_over_to_a_cell_that_is_no_count(scene, text):
    counts = models.with_outcome(scene, "counts").model
    assert admitting(counts, columns.type_cells(scene, 1, 1, [[text]]).measurements.data()) is None
