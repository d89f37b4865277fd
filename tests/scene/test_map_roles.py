import numpy as np
import pytest

from gpdesk.files.reading import read_text
from gpdesk.table.measurements import Measurements
from gpdesk.table.roles import likely_roles


def guessed(header, stations=12):
    """The names of east, north and y, or None if the table is not taken for a map."""
    random, names = np.random.default_rng(1), header.split(",")
    special = {
        "Site": [f"S{i}" for i in range(12)],
        "ID": range(1, 13),
        "Date": [f"2024-05-{day + 1:02}" for day in range(12)],
        "train": [0, 1] * 6,
    }
    places = (np.resize(random.uniform(1, 60, stations), 12).round(3) for _ in names)
    cells = zip(*map(special.get, names, places), strict=True)
    table = read_text("\n".join([header, *(",".join(map(str, row)) for row in cells)])).table
    measurements = Measurements(table, likely_roles(table))
    where = measurements.coordinates
    return where and ",".join(
        c.name for c in (*(measurements.inputs[j] for j in where.pair), measurements.y)
    )


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Site,Latitude,Longitude,pH", "Longitude,Latitude,pH"),
        ("Site,Date,Lat,Long,Elevation,pH", "Long,Lat,pH"),
        ("X (m),Y (m),Depth", "X,Y,Depth"),
        ("ID,POINT_X,POINT_Y,train,lead", "POINT_X,POINT_Y,lead"),
        ("UTM_E,UTM_N,gold", "UTM_E,UTM_N,gold"),
        ("pickup_lat,pickup_lng,fare", "pickup_lng,pickup_lat,fare"),
        (
            "easting,northing,decimalLatitude,decimalLongitude,clay",
            "decimalLongitude,decimalLatitude,clay",
        ),
    ],
)
def test_a_survey_opens_as_a_map_of_its_measurement(header, expected):
    assert guessed(header) == expected


@pytest.mark.parametrize(
    "header",
    [
        "heat flux x,heat flux y,temperature",
        "long side,lat. force,load",
        "long. force,lat. force,slip",
        "year,y,z",
        "North,South,East,West,z",
        "time,x (m),y (m)",
        "x (s),y (V),gain",
    ],
)
def test_names_that_only_look_like_coordinates_give_no_map(header):
    assert guessed(header) is None


def test_the_series_of_a_few_stations_are_no_map():
    assert guessed("Date,Lat,Long,pH", stations=3) is None
