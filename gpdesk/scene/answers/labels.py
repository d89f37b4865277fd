"""Columns of words in the tables that answer questions."""

import math
from collections.abc import Sequence

from gpdesk.table.cells import Cells
from gpdesk.table.table import Column


def column_of_texts(name: str, texts: Sequence[str]) -> Column:
    """An empty text is a missing cell."""
    codes = {text: code for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
    cells = Cells.of([codes.get(text, math.nan) for text in texts])
    return Column(name, cells, kind="category", levels=tuple(codes))
