"""Readings as they are typed and pasted."""

import pytest

from gpdesk.errors import InputError
from gpdesk.scene.answers.readings import readings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n", ""),
        ("0.25\r\n\r\n−1e-2\n", "=0.25 =-0.01"),
        ("0.25, 0.9 1.5", "=0.25 =0.9 =1.5"),
        ("0.25,0.9", "=0.25 =0.9"),
        ("0,25\t1,500;2", "=0.25 =1.5 =2"),
        ("A1,5\nSample 2 7\nSample 3 0,5 0,6", "A1=5 Sample 2=7 Sample 3=0.5 Sample 3=0.6"),
        ("a\tb\n1\t2", "a=1 b=2"),
        ("1\t920\n2\t800", "1=920 2=800"),
        ("101\t0.2\n205\t0.3", "101=0.2 205=0.3"),
        ("920\t910\n800\t790", "=920 =910 =800 =790"),
        ("0.2\nOVER\n0.3", "=0.2 OVER=nan =0.3"),
        ("OVER\n0.3", "OVER=nan =0.3"),
        ("0.2\t\t0.3", "=0.2 =0.3"),
        ("A\t<0.05", "A <0.05=nan"),
    ],
)
def test_layouts(text, expected):
    assert " ".join(f"{name}={y:g}" for name, y in readings(text)) == expected


def test_a_comma_that_may_mark_thousands_is_refused():
    with pytest.raises(InputError, match="two ways"):
        list(readings("1,500\n920"))
