"""Separate columns for the year, the month and so on also give one date."""

import pytest


@pytest.mark.parametrize(
    ("header", "row", "date"),
    [
        ("year,month,y", "1958,3,315.7", "1958-03-01"),
        ("Day,Month,Year,y", "29,Feb,2020,1", "2020-02-29"),
        ("year,month,day,hour,y", "2021,12,31,24,1", "2022-01-01"),
        ("YY,MM,DD,hh,mm,wind", "2021,3,14,10,50,1", "2021-03-14T10:50:00"),
        ("year,month,day,hour,max,min", "2021,3,14,10,9,5", "2021-03-14T10:00:00"),
        ("year,month,hour,y", "2021,3,10,1", "2021-03-01"),
    ],
)
def test_the_parts_stay_and_their_date_comes_last(header, row, date, reading, printed):
    assert printed(reading(f"{header}\n{row}\n")) == f"{header},date|{row},{date}"


def test_a_row_that_lacks_a_part_has_no_date(reading, printed):
    result = reading("year,month,y\n2021,-99,1\n2021,2,2\n", missing=("-99",))
    assert printed(result) == "year,month,y,date|2021,,1,|2021,2,2,2021-02-01"


@pytest.mark.parametrize(
    "text",
    [
        "year,month,y|1,3,5",
        "year,month,y|2021,13,5",
        "year,month,y|2021.5,3,5",
        "year,month,day,y|2021,3,73,5",
        "year,month,day,y|2021,3,Monday,5",
        "year,month,day,hour,y|2021,3,14,1330,5",
        "year,day,y|2021,3,5",
        "year,mm|2021,3",
        "when,year,month,y|2021-03-14,2021,3,5",
    ],
)
def test_no_date_is_added_unless_names_and_values_call_for_one(text, reading, printed):
    assert printed(reading(text.replace("|", "\n") + "\n")) == text
