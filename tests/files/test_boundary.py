import json

import numpy as np
import pytest

from gpdesk.errors import InputError
from gpdesk.files.boundary import read_boundary
from gpdesk.files.reading import read_text
from gpdesk.table.measurements import Measurements, Roles


def survey(names, *places):
    rows = (f"{east},{north},{i}" for i, (east, north) in enumerate(places))
    return Measurements(read_text("\n".join([f"{names},z", *rows])).table, Roles((0, 1), 2))


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def collection(*geometries):
    features = [{"type": "Feature", "properties": {}, "geometry": each} for each in geometries]
    return {"type": "FeatureCollection", "features": features}


@pytest.fixture
def read(tmp_path):
    def read(document, measurements=None, encoding="utf-8"):
        text = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
        (path := tmp_path / "field.geojson").write_text(text, encoding)
        return read_boundary(path, measurements or survey("x,y", (1, 1), (9, 2), (5, 9)))

    return read


def inside(boundary, *places):
    return boundary.contains(np.array(places, float)).tolist()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "document",
    [
        polygon(box(0, 0, 9, 9)[:-1]),
        {"type": "Feature", "properties": {"name": "Süd"}, "geometry": polygon(box(0, 0, 9, 9))},
        {"type": "LineString", "coordinates": [[*corner, 31.5] for corner in box(0, 0, 9, 9)]},
        collection(None, {"type": "Point", "coordinates": [1, 1]}, polygon(box(9, 0, 0, 9))),
    ],
)
def test_each_usual_form_gives_its_area(read, document, encoding):
    assert inside(read(document, encoding=encoding), (4, 4), (10, 4)) == [True, False]


def test_overlapping_features_add_up_whichever_way_they_turn(read):
    holed = polygon(box(0, 0, 6, 6), box(1, 1, 3, 3))
    boundary = read(collection(holed, polygon(box(2, 2, 9, 9)[::-1])))
    assert inside(boundary, (5, 5), (2.5, 2.5), (8, 8), (1.5, 1.5), (8, 1)) == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    "parts", [[[box(170, -20, 180, -9)], [box(-180, -20, -170, -9)]], [[box(170, -20, -170, -9)]]]
)
def test_a_boundary_across_the_date_line_is_whole(read, parts):
    fiji = survey("lon,lat", (178, -17), (-179, -16), (177, -18))
    boundary = read({"type": "MultiPolygon", "coordinates": parts}, fiji)
    assert inside(boundary, (175, -15), (185, -15), (195, -15), (0, -15)) == [1, 1, 0, 0]


def test_a_boundary_around_most_of_the_globe_stays_so(read):
    world = survey("lon,lat", *((lon, lon / 9) for lon in range(-160, 161, 40)))
    assert inside(read(polygon(box(-170, -60, 170, 60)), world), (0, 0), (175, 0)) == [1, 0]


@pytest.mark.parametrize(
    ("names", "place", "ring", "cause"),
    [
        ("x,y", (181_000, 333_000), box(5.7, 50.9, 5.8, 51), "in degrees"),
        ("lon,lat", (5.7, 50.9), box(181_000, 333_000, 182_000, 334_000), "in metres"),
        ("lon,lat", (-120, 37), box(37, -121, 38, -119), "swapped"),
        ("lon,lat", (5.7, 50.9), box(100, 10, 101, 11), "one coordinate system"),
        ("lon,lat", (5.7, 50.9), box(0, 40, 10, 95), "beyond 90"),
    ],
)
def test_a_boundary_elsewhere_is_refused_with_the_likely_cause(read, names, place, ring, cause):
    with pytest.raises(InputError, match=cause):
        read(polygon(ring), survey(names, place, np.add(place, 1)))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("<kml>", "not GeoJSON"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 20_000_001, "over 20 MB"),
        (polygon([[0, 0]] * 200_001), "over 200,000 corners"),
        (polygon([[0, 0], [1, None], [1, 1]]), "pairs of numbers"),
        ({"type": "LineString", "coordinates": box(0, 0, 9, 9)[:-1]}, "no area"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused(read, document, cause):
    with pytest.raises(InputError, match=cause):
        read(document)
