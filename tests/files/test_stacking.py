from dataclasses import replace

import pytest

from gpdesk.errors import InputError
from gpdesk.files.applying import applied
from gpdesk.files.importing import imported, opening
from gpdesk.files.projects.examples import asset
from gpdesk.files.reading import read, read_text
from gpdesk.files.reading.records import table_of
from gpdesk.files.reloading import reloaded
from gpdesk.table import wording
from gpdesk.table.layouts import stacking_of
from gpdesk.table.source import ReadOptions, Stacking


def suggested(text):
    return opening(read_text(text.replace(",", "\t")), ReadOptions(), suggest=True)


def lines(table, columns=None):
    own = [table.columns[i] for i in columns] if columns else table.columns
    rows = ([wording.cell(c.cells[row], c) for c in own] for row in range(len(table)))
    return [",".join(cells) for cells in ([c.label for c in own], *rows)]


def under(header):
    """Three rows in which the first column rises and the others are alike."""
    cells = range(header.count(","))
    return "\n".join(
        [header, *(",".join([f"{x}", *(f"{x}.{i}" for i in cells)]) for x in (2, 4, 8))]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t,rep1,rep2,mean\n0,1,2,1.5\n1,,4,4\n2,5,6,5.5", "t,value|0,1|0,2|1,4|2,5"),
        ("t,OD rep 1 (au),OD rep 2 (au)\n0,1,2\n1,3,4", "t,OD (au)|0,1|0,2|1,3"),
        ("t,rep1,rep2,note\n0,1,2,odd\n1,3,4,\n2,5,6,late\n3,7,8,", "t,value|0,1|0,2"),
        ("conc,treated,untreated\n1,5,3\n2,9,4", "conc,group,value|1,treated,5|1,untreated,3"),
        ("t,rate a (1/s),rate b (1/s)\n1,5,3\n2,9,7", "t,group,rate (1/s)|1,a,5|1,b,3"),
        (under("t,wt 1,wt 2,ko 1,ko 2"), "t,group,value|2,wt,2|2,wt,2.1|2,ko,2.2"),
        (under("t,treated,,control,"), "t,group,value|2,treated,2|2,treated,2.1|2,control,2.2"),
        (under("t,Mouse 1,Mouse 2,Mouse 3"), "t,value,Mouse|2,2,Mouse 1|2,2.1,Mouse 2"),
        (under("t,wt,,,ko,,"), "t,group,value|2,wt,2|2,wt,2.1|2,wt,2.2|2,ko,2.3"),
        (under("t,alive (%),,"), "t,alive (%)|2,2|2,2.1|2,2.2|4,4"),
        ("Time [s],0,60,120\nA1,1.5,2.1,3.3\nA2,1.1,2.6,3.9", "Time (s),well,value|0,A1,1.5"),
        (under("t,drug 10,drug 20,control"), "t,group,value|2,drug 10,2|2,drug 20,2.1"),
        (under("t,A1,A2,A3,B1,B2,B3"), "t,well,value|2,A1,2|2,A2,2.1"),
        ("x1,y1,x2,y2\n1,2,3,4\n5,6,7,8\n,,9,10", "x,group,y|1,1,2|3,2,4|5,1,6|7,2,8|9,2,10"),
        ("c,wt,c,ko\n1,2,3,4\n5,6,7,8", "c,group,value|1,wt,2|3,ko,4"),
        ("a,,b,\nc,v,c,v\n1,2,3,4\n5,6,7,8", "c,group,v|1,a,2|3,b,4"),
        ("Jahr,Jan,Feb,März,Apr\n2000,1,2,3,4\n2001,5,,,", "date,value|2000-01-01,1|2000-02-01,2"),
        ("year,Q1,Q2,Q3,Q4\n2000,1,2,3,4\n2001,5,,,", "date,value|2000-01-01,1|2000-04-01,2"),
        ("at,2001,2002,2003\nN,1,2,3\nS,4,5,6", "year,at,value|2001,N,1|2001,S,4|2002,N,2"),
        ("m,2001,2002,2003\nJan,1,2,3\nFeb,4,5,6", "date,value|2001-01-01,1|2001-02-01,4"),
        ("at,1/22/20,1/23/20,1/24/20\nN,1,2,3\nS,4,5,6", "date,at,value|2020-01-22,N,1"),
        ("at,Nov 2020,Dec 2020,Jan 2021\nN,1,2,3\nS,4,5,6", "date,at,value|2020-11-01,N,1"),
        ("at,2020 Q2,2020 Q3,2020 Q4\nN,1,2,3\nS,4,5,6", "date,at,value|2020-04-01,N,1"),
        ("at,0.5,1,2\nN,1.5,2.1,3.3\nS,1.1,2.6,3.9", "x,at,value|0.5,N,1.5|0.5,S,1.1|1,N,2.1"),
        ("at,0,30 min,1 h\nN,1,2,3\nS,4,5,6", "x (min),at,value|0,N,1|0,S,4|30,N,2|30,S,5|60,N,3"),
        ("at,Day 0,day 7,Day 14\nN,1,2,3\nS,4,5,6", "Day,at,value|0,N,1|0,S,4|7,N,2"),
        ("at,8:00,8:30,9:00\nN,1,2,3\nS,4,5,6", "time (h),at,value|8,N,1|8,S,4|8.5,N,2"),
        (
            "at,11:00 PM,12:00 AM,1:30 AM\nN,1,2,3\nS,4,5,6",
            "time (h),at,value|23,N,1|23,S,4|24,N,2",
        ),
        (
            "Conc,OD1,OD2,OD3\n0,0.1,0.12,0.09\n5,0.5,0.47,0.5\n9,0.9,1,0.94",
            "Conc,value|0,0.1|0,0.12",
        ),
        ("at,0h,6h,12h\nN,1,2,3\nS,4,5,6", "x (h),at,value|0,N,1"),
        (
            "pig,diet,day 0,day 7,day 14\na,A,1,2,3\nb,A,4,5,6\nc,B,7,8,9",
            "day,diet,value,pig|0,A,1,a|0,A,4,b",
        ),
    ],
)
def test_a_recognised_layout_is_stacked_and_gets_its_roles(text, expected):
    reading, rows = suggested(text).reading, expected.split("|")
    assert lines(reading.table, reading.roles.columns)[: len(rows)] == rows


@pytest.mark.parametrize(
    "header",
    [
        "t,heat,pressure",
        "x1,x2,x3,y",
        "x1,x2,y1,y2",
        "t,ax (g),ay (g),az (g)",
        "t,acc x (g),acc y (g)",
        "day,Tmin (°C),Tmax (°C)",
        "t,open ($),close ($)",
        "t,signal (V),sd (V)",
        "t,mass (g),mass (kg)",
        "age,Q1,Q2,Q3,Q4",
        "octane,900 nm,902 nm,904 nm",
    ],
)
def test_different_quantities_are_left_alone(header):
    assert suggested(under(header)).options.stacking is None


def test_numbered_columns_that_disagree_are_no_replicates():
    assert suggested("t,ch1,ch2\n0,1,7\n1,4,2\n2,9,5\n3,2,8").options.stacking is None


@pytest.mark.parametrize("first", ["1.5,2.1,3.3", "1.0,2.0,3.0\nT,2.0,4.0,6.0", "3,1.5,2"])
def test_a_first_row_like_the_others_is_no_header_of_places(first):
    found = suggested(f"N,{first}\nS,1.1,2.6,3.9\nW,1.2,2.2,3.1")
    assert found.wide.columns[0].levels[0] == "N"


def test_no_example_is_stacked():
    for path in asset("examples").glob("*.csv"):
        assert opening(read(path), ReadOptions(), suggest=True).options.stacking is None


@pytest.mark.parametrize(
    ("text", "way", "picked", "words"),
    [
        (under("t,a (g),b (kg)"), "groups", (1, 2), "differ in their units"),
        ("t,a,b\n1,2,up\n2,3,down", "groups", (1, 2), "“b” does not hold numbers"),
        (under("t,a,b"), "groups", (1,), "at least two"),
        (under("t,a,b"), "pairs", (0, 1, 2), "3 columns"),
        (under("t,a,b"), "along_x", (1, 2), "“a” is not a number"),
        ("1,5,2\n2,3,4\n3,1,7", "along_x", (1, 2), "“column 2” is not a number"),
        (under("t,30 min,1 mg"), "along_x", (1, 2), "one kind and unit"),
        ("y,Nov,Dec,Jan\n2000,1,2,3\n2001,4,5,6", "along_x", (1, 2, 3), "past December"),
    ],
)
def test_what_cannot_be_stacked_is_a_sentence(text, way, picked, words):
    text = text.replace(",", "\t")
    stacking = stacking_of(read_text(text).table, way, picked)
    with pytest.raises(InputError, match=words):
        read_text(text, ReadOptions(stacking=stacking))


def test_a_question_about_a_stacked_column_moves_to_the_values():
    rows = [f"{i},{i}.5,{i}.25" for i in range(30)]
    rows[9] = "9,9.5,9.2x5"
    found = suggested("\n".join(["t,rep1,rep2", *rows]))
    (question,) = found.reading.ambiguities
    assert question.columns == (found.reading.roles.y,)


def opened(path, text, stacking=None):
    path.write_text(text)
    found = opening(read(path), ReadOptions(stacking=stacking), suggest=not stacking)
    return imported(table_of(found.reading), found.reading.roles, path, found.options)


@pytest.mark.parametrize(
    ("before", "after", "sentence", "rows"),
    [
        ("t,rep1,rep2|0,1,2|1,3,4", "t,rep1,rep2|0,1,2|1,3,4|2,5,", "1 new row", 5),
        ("t,rep1,rep2|0,1,2|1,3,4", "t,rep1,rep2,rep3|0,1,2,7|1,3,4,8", "read again", 6),
        ("t,wt,mock|0,1,2|1,3,4", "t,wt,mock,ko|0,1,2,7|1,3,4,8", "read again", 6),
        (
            "at,2001,2002,2003|N,1,2,3|S,4,5,6",
            "at,2001,2002,2003,2004|N,1,2,3,7|S,4,5,6,8",
            "2 new rows",
            8,
        ),
        (
            "year,Q1,Q2,Q3,Q4|2000,1,2,3,4|2001,5,,,",
            "year,Q1,Q2,Q3,Q4|2000,1,2,3,4|2001,5,6,,",
            "1 new row",
            6,
        ),
        ("x1,y1,x2,y2|1,2,3,4|5,6,7,8", "x1,y1,x2,y2,x3,y3|1,2,3,4,1,1|5,6,7,8,,", "read again", 5),
    ],
)
def test_a_grown_file_reloads_and_takes_the_same_choices(tmp_path, before, after, sentence, rows):
    scene = opened(path := tmp_path / "wide.csv", before.replace("|", "\n"))
    path.write_text(after.replace("|", "\n"))
    reading = read(path, options := scene.source.options)
    result = reloaded(scene, reading)
    assert sentence in result.sentence
    assert len(result.scene.table) == rows
    assert lines(result.scene.table) == lines(applied(scene, reading, path, options).table)


def test_a_column_that_was_not_ticked_stays_out(tmp_path):
    stacking = Stacking("replicates", ("r1", "r2"), "mass")
    for each in stacking, replace(stacking, others=("t", "r3")):
        scene = opened(tmp_path / "wide.csv", under("t,r1,r2,r3"), each)
        assert lines(scene.table)[:2] == ["t,r3,replicate,mass", "2,2.2,r1,2"]
