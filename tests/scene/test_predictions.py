from dataclasses import replace

import numpy as np
import pytest

from gpdesk.files.importing import imported
from gpdesk.files.reading import read_text
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.predictions import predictions
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.requests import Where
from gpdesk.table import wording
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import DAY


def series(dates):
    rows = "".join(f"{date},{310 + i % 3}\n" for i, date in enumerate(dates.split()))
    return imported(read_text(f"day,CO2 (ppm)\n{rows}").table, Roles(), None, ReadOptions())


@pytest.mark.parametrize(
    ("dates", "where", "expected"),
    [
        (
            "2024-01-01 2024-01-02 2024-01-04",
            Where("grid"),
            "2024-01-01 2024-01-02 2024-01-03 2024-01-04",
        ),
        (
            "2024-01-31 2024-02-29 2024-04-30",
            Where("grid"),
            "2024-01-31 2024-02-29 2024-03-31 2024-04-30",
        ),
        (
            "2020-07-01 2021-07-01 2023-07-01",
            Where("grid"),
            "2020-07-01 2021-07-01 2022-07-01 2023-07-01",
        ),
        ("2024-01-01 2024-01-02 2024-01-05", Where("ahead", reach="4"), "2024-01-07 2024-01-09"),
    ],
)
def test_dates_without_times_give_whole_days_months_or_years(dates, where, expected):
    x = places_of(where, series(dates).measurements)[:, 0]
    assert " ".join(wording.date(day * DAY) for day in x) == expected


def test_the_table_is_in_the_users_words_and_shows_fewer_columns_and_digits_than_it_saves():
    scene = replace(
        series("2024-01-01 2024-01-02 2024-01-04"), where=Where("typed", typed="2024-01-03")
    )
    fit = Fit.of(scene.model.by_hand.held(), scene.measurements.data())
    answer = predictions(scene, fit)
    assert answer.headers[1:3] == (("Predicted", "CO2 (ppm)"), ("True curve", "95% low (ppm)"))
    assert answer.table.columns[4].label == "CO2: new measurement 95% low (ppm)"
    assert (len(answer.shown.columns), len(answer.table.columns)) == (6, 9)
    day, *texts = answer.row(0)
    exact = [column.values[0] for column in answer.shown.columns[1:]]
    assert day == "2024-01-03"
    assert max(map(len, texts)) <= len("311.25")
    assert np.array(texts, float) == pytest.approx(exact, abs=(exact[2] - exact[1]) / 20)
