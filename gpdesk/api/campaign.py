"""`gpdesk.plan`: the next runs of a campaign, from data frames."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from gpdesk.analysis.planning import rules as linear
from gpdesk.analysis.planning.axes import Choices
from gpdesk.analysis.planning.batch import suggest
from gpdesk.analysis.planning.goals import goal_of
from gpdesk.analysis.planning.objectives import Known, Objective
from gpdesk.analysis.planning.reasons import shortfall
from gpdesk.analysis.planning.region import listed
from gpdesk.analysis.planning.request import Request, is_number
from gpdesk.analysis.planning.tradeoffs import measured_front
from gpdesk.api.requests import request
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from gpdesk.table.cells import FAILED_WORDS
from gpdesk.table.encoding import Encoding
from gpdesk.table.expression import Expression, spellings
from gpdesk.text import in_words

_MOST_GOALS = 12


@dataclass(frozen=True, eq=False)
class Proposed:
    runs: pd.DataFrame  # the factors, each response's prediction with its interval, and a reason
    front: pd.DataFrame  # the measured runs within the limits that no other beats on every goal
    note: str  # why the runs only fill the space, or how the runs and factors were read


def plan(
    runs: Any,
    goals: Mapping[Any, Any],
    factors: Mapping[Any, Any] | None = None,
    rules: Sequence[str] = (),
    candidates: Any = None,
    pending: Any = None,
    failed: Any = None,
    count: int = 1,
) -> Proposed:
    """Suggest the next `count` runs.

    runs: a data frame of factors and responses. It may be empty. NaN is "not measured", a run with
        no result at all is pending, and the word "failed" marks a run that failed.
    goals: for each response "max", "min", a target, or limits such as "<= 800" or "6 to 8". In
        place of a response there may be a formula of the factors, such as "2 * heat + time".
    factors: for each (low, high), (low, high, step), a list of its values, or None to follow the
        data, in steps of 1 if they are whole and not negative. A last entry of "log" asks for a
        log scale. By default, every other column is one, if the candidates have it too.
    rules: linear, such as "a + b + c = 100" or "heat + 2 * time <= 150".
    candidates: a data frame of the only settings that can be run.
    pending, failed: data frames of settings.

    Raises `InputError`, a `ValueError`, with a sentence that names the cause.
    """
    if not isinstance(goals, Mapping) or not 1 <= len(goals) <= _MOST_GOALS:
        raise InputError(f'goals must name 1 to {_MOST_GOALS} responses, as in {{"yield": "max"}}.')
    given = {"runs": runs, "candidates": candidates, "pending": pending, "failed": failed}
    frames = {role: _frame(frame, role) for role, frame in given.items()}
    runs, space = frames["runs"], _Factors(factors, frames, goals)
    x = space.settings["runs"]
    formulas = {name: space.formula(name, runs) for name in goals if name not in runs}
    results, gave_none = _results(runs, [name for name in goals if not formulas.get(name)])
    results[gave_none] = np.nan
    objectives = [
        Objective(formulas.get(name) or space.fit(results[name]), goal_of(goal, name), str(name))
        for name, goal in goals.items()
    ]
    done = results.notna().any(axis=1).to_numpy()
    typed = linear.parse_all(() if rules is None else rules, space.spellings, space.numeric)
    asked = space.request(
        count,
        rules=typed,
        pending=np.vstack([space.settings["pending"], x[~done & ~gave_none]]),
        failed=np.vstack([space.settings["failed"], x[gave_none]]),
        candidates=None if candidates is None else space.settings["candidates"],
    )
    found = suggest(objectives, asked, list(map(str, space.names)))
    if len(found.x) < count:
        short = shortfall(len(found.x), count, listed=candidates is not None)
        raise InputError(" ".join([short, *space.notes]))
    table = space.frame(found.x, frames["candidates"])
    for name, prediction in zip(goals, found.predictions, strict=True):
        band = (prediction.estimate, *prediction.interval()) if prediction else [np.nan] * 3
        label = name if name not in space.names else f"{name} goal"
        table[label], table[f"{name} low"], table[f"{name} high"] = band
    table["reason for the run" if "reason" in table else "reason"] = found.reasons
    values = [own.formula(x) if (own := formulas.get(name)) else results[name] for name in goals]
    front = runs.iloc[measured_front(objectives, np.column_stack(values))]
    return Proposed(table, front, " ".join([found.note, *space.notes]).strip())


def _frame(given: Any, role: str) -> pd.DataFrame:
    try:
        frame = pd.DataFrame(given)
    except (TypeError, ValueError):
        raise InputError(f"{role} must be a data frame.") from None
    if not frame.columns.is_unique:
        raise InputError(
            f"{role} has two columns “{frame.columns[frame.columns.duplicated()][0]}”."
        )
    return frame


def _results(runs: pd.DataFrame, names: list[Any]) -> tuple[pd.DataFrame, np.ndarray]:
    """The responses as numbers, and which runs failed."""
    results, failed = pd.DataFrame(index=runs.index), np.zeros(len(runs), bool)
    for name, cells in runs.reindex(columns=names).items():
        words = cells.astype(str).str.strip().str.casefold()
        failed |= (marked := words.isin(FAILED_WORDS)).to_numpy()
        results[name] = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
        if (text := results[name].isna() & cells.notna() & ~marked & (words != "")).any():
            raise InputError(f"The response “{name}” holds “{cells[text].iloc[0]}”, not a number.")
    return results, failed


def _absent(name: Any, role: str, columns: Collection[Any]) -> InputError:
    known = list(map(str, columns))
    close = get_close_matches(str(name), known, 1)
    hint = f"Is it “{close[0]}”?" if close else f"It has {in_words(known[:20] or ['none'])}."
    return InputError(f"{role} has no column “{name}”. {hint}")


def _is_formula(name: Any) -> bool:
    return bool({*str(name)} & {*"+*"})


def _is_whole(cells: pd.Series) -> bool:
    """Whether they are days or could be counts. Whole numbers below 0 are codes, as in -1, 0, 1."""
    if cells.dtype.kind == "M":
        return bool((cells == cells.dt.normalize()).all())
    return cells.dtype.kind in "iuf" and not (cells % 1).any() and bool(cells.min() >= 0)


def _other_columns(runs: pd.DataFrame, listed: pd.DataFrame, goals: Collection[Any]) -> list[Any]:
    """The factors, if none are given. The candidates may have more columns, such as a name."""
    # A misspelt response would otherwise be taken for a factor.
    for name in (name for name in goals if name not in runs and not _is_formula(name)):
        if get_close_matches(str(name), list(map(str, runs)), 1, 0.75):
            raise _absent(name, "runs", runs.columns)
    ours, theirs = ([name for name in frame if name not in goals] for frame in (runs, listed))
    return ours if ours and (not theirs or {*ours} < {*theirs}) else theirs


class _Factors:
    """The factors, and the settings of every data frame as a model's inputs."""

    def __init__(
        self,
        given: Mapping[Any, Any] | None,
        frames: dict[str, pd.DataFrame],
        goals: Collection[Any],
    ) -> None:
        self.notes: list[str] = []
        if given is None:
            given = dict.fromkeys(_other_columns(frames["runs"], frames["candidates"], goals))
        if not (isinstance(given, Mapping) and given):
            raise InputError('factors must give each its range, as in {"heat": (20, 90)}.')
        self.names = list(given)
        self.spellings = spellings({str(name): j for j, name in enumerate(given)})
        for role, frame in frames.items():
            if len(frame) and (absent := [name for name in given if name not in frame]):
                raise _absent(absent[0], role, frame.columns)
        filled = {role: frame[self.names] for role, frame in frames.items() if len(frame)}
        for role, frame in filled.items():
            if (gaps := np.argwhere(frame.isna().to_numpy())).size:
                row, j = gaps[0]
                raise InputError(
                    f"Row {row + 1} of {role} has no “{self.names[j]}”. "
                    "Fill it in, or give factors without it."
                )
        self._every = pd.concat(filled.values()) if filled else pd.DataFrame(columns=self.names)
        self._bounds: list[Any] = []
        self._steps: list[Any] = []
        self._logs: list[int] = []
        columns = {name: self._declared(name, given[name]) for name in given}
        # Random draws depend on the codes, so labels are numbered as a table does: as they come.
        order = (getattr(column.dtype, "categories", ()) for column in columns.values())
        encoding = Encoding.of(pd.DataFrame(columns), ())
        self._encoding = replace(encoding, labels=tuple(map(tuple, order)))
        self.numeric = np.array([not labels for labels in self._encoding.labels])
        x = self._encoding.encode(self._every) if filled else np.empty((0, len(given)))
        ends = np.cumsum([len(frame) for frame in frames.values()])[:-1]
        self.settings = dict(zip(frames, np.split(x, ends), strict=True))

    def _declared(self, name: Any, declared: Any) -> pd.Series:
        """Notes the factor's bounds, and returns one cell that has its kind and all its labels."""
        cells, entries = self._every[name].infer_objects(), listed(declared) or []
        if log := isinstance(declared, tuple) and entries[-1:] == ["log"]:
            entries.pop()
        if cells.dtype.kind == "M" and entries and isinstance(entries[0], str):
            entries = [
                pd.to_datetime(e, errors="coerce") if isinstance(e, str) else e for e in entries
            ]
        if any(pd.isna(entry) is True for entry in entries):
            raise InputError(
                f"The factor “{name}” has a missing or unreadable value in {declared!r}."
            )
        is_text = cells.dtype.kind in "Ob" and len(cells) > 0
        if declared is None and not len(cells):
            raise InputError(f"There are no runs, so “{name}” needs a range or a list of values.")
        ranged = isinstance(declared, tuple) and not any(isinstance(e, str | bool) for e in entries)
        if declared is not None and (len(entries) not in (2, 3) if ranged else not entries):
            raise InputError(
                f"The factor “{name}” needs (low, high), (low, high, step) or a list, "
                f"not {declared!r}."
            )
        self._logs += [len(self._bounds) + 1] * log
        if ranged and is_text:
            raise InputError(f"The factor “{name}” holds text, so it needs a list, not a range.")
        if ranged or not (is_text or (entries and not all(map(is_number, entries)))):
            chosen = entries and not ranged
            ends = entries[:2] if ranged else [cells.min(), cells.max()]
            self._bounds.append(Choices(tuple(sorted({*entries}))) if chosen else ends)
            if chosen and len(entries) in (2, 3) and not cells.isin(entries).all():
                self.notes.append(
                    f"“{name}” takes only the values in its list. A range is a tuple: (low, high)."
                )
            whole = _is_whole(cells) and (declared is None or cells.dtype.kind == "M")
            self._steps.append(entries[2] if ranged and entries[2:] else 1.0 if whole else None)
            return pd.Series(cells.iloc[:1].tolist() or entries[:1])
        labels = list(dict.fromkeys([*cells.unique().tolist(), *entries]))
        self._bounds.append(entries or None)
        self._steps.append(None)
        return pd.Series(pd.Categorical(labels[:1], labels))

    def formula(self, name: Any, runs: pd.DataFrame) -> Known | None:
        """The goal as a formula of the factors, or None for a response that has no column yet."""
        try:
            found = Expression.parse(str(name), self.spellings, "2 * heat + time")
        except InputError:
            if _is_formula(name) and any(str(own) in str(name) for own in self.names):
                raise
            if len(runs):
                raise _absent(name, "runs", runs.columns) from None
            return None
        if not self.numeric[list(found.variables)].all():
            raise InputError(f"The goal “{name}” names a category. Formulas are for numbers.")
        return Known(lambda x: found(lambda j: x[:, j], len(x))) if found.variables else None

    def fit(self, results: pd.Series) -> Fit:
        rows, encoding = np.flatnonzero(results.notna()), self._encoding
        dates = tuple(np.flatnonzero(encoding.dates).tolist())
        x, y = self.settings["runs"][rows], results.to_numpy()[rows]
        model = ModelOptions(log_inputs=self._logs or None).model()
        return learn(model, Data(x, y, None, rows, encoding.levels, dates))

    def request(self, count: int, **more: Any) -> Request:
        return replace(request(self._encoding, count, self._bounds, self._steps, None), **more)

    def frame(self, x: Array, candidates: pd.DataFrame) -> pd.DataFrame:
        """The settings with their labels. Candidates keep their index."""
        if len(candidates):
            rows = [(self.settings["candidates"] == run).all(axis=1).argmax() for run in x]
            return candidates[self.names].iloc[rows].copy()
        return pd.DataFrame(self._encoding.decode(x), columns=self.names).infer_objects()
