"""Kernels to and from formulas such as `rbf(length=~90) * periodic(period=1) + rq`.

A formula is parsed with `ast` and never evaluated.
"""

import ast
import math
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial

from gpdesk.errors import InputError
from gpdesk.gp.kernels.families import AMPLITUDE, FAMILIES, Inputs, Parameter, Radial
from gpdesk.gp.kernels.field import Field
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel, Status, Term

Writer = Callable[[Hyperparameter], str]
MAX_CHARACTERS = 10_000
MAX_FACTORS = 64  # after brackets are multiplied out
# No valid formula has these patterns, and Python's parser would print a warning about them.
_FOREIGN = re.compile(r"\\|\b0[xX]|[\d.][jJ]?(?:and|else|for|i[fns]|not|or)")


def parse(formula: str) -> Kernel:
    if not isinstance(formula, str):
        raise InputError(f"The kernel must be a formula in quotes, such as 'rbf', not {formula!r}.")
    if len(formula) > MAX_CHARACTERS:
        raise InputError(f"A kernel formula may have up to {MAX_CHARACTERS:,} characters.")
    try:
        if _FOREIGN.search(formula):
            raise SyntaxError
        return Kernel(tuple(_terms(ast.parse(" ".join(formula.split()), mode="eval").body)))
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"The kernel formula {formula[:80]!r} cannot be read. "
            "It should look like rbf(length=2) + linear."
        ) from None


def write(kernel: Kernel, digits: int | None = None, number: Writer | None = None) -> str:
    """The formula that parses back to this kernel; exactly so, unless `digits` rounds it.

    `number`, if given, writes each hyperparameter's number.
    """
    number = number or partial(write_number, digits=digits)
    return " + ".join(
        " * ".join(
            _write_factor(factor, [term.amplitude] if i == 0 else [], number)
            for i, factor in enumerate(term.factors)
        )
        for term in kernel.terms
    )


def checked(value: Hyperparameter, label: str) -> Hyperparameter:
    """Return the hyperparameter, or refuse a number that its parameter cannot take."""
    number, role = value.number, value.parameter.role
    if not math.isfinite(number):
        raise InputError(f"{label} must be a finite number.")
    if role == "noise" and number < 0:
        raise InputError(f"{label} cannot be negative.")
    if role != "noise" and value.parameter.positive and number <= 0:
        raise InputError(f"{label} must be greater than 0.")
    if number and not 1e-100 < abs(number) < 1e100:  # beyond that, their squares overflow
        raise InputError(f"The size of {label} must lie between 1e-100 and 1e100.")
    return value


def _terms(node: ast.expr) -> list[Term]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            terms = _terms(left) + _terms(right)
        case ast.BinOp(left, ast.Mult(), right):
            later = _terms(right)
            if any(term.amplitude.status != "free" for term in later):
                raise InputError("A product has one amplitude: put it on its first factor.")
            terms = [Term(a.factors + b.factors, a.amplitude) for a in _terms(left) for b in later]
        case ast.Name(name):
            terms = [_term(name, [])]
        case ast.Call(ast.Name(name), [], keywords):
            terms = [_term(name, keywords)]
        case ast.Call(ast.Name(name)):
            raise InputError(f"Name each value of {name:.80}, as in rbf(length=2).")
        case _:
            raise InputError(
                f"{ast.unparse(node)[:80]!r} is not a kernel. Join kernels with + and *, "
                "and set a size as in rbf(amplitude=2)."
            )
    if sum(len(term.factors) for term in terms) > MAX_FACTORS:
        raise InputError(f"A kernel formula may have up to {MAX_FACTORS} factors.")
    return terms


def _term(name: str, keywords: list[ast.keyword]) -> Term:
    family = FAMILIES.get(name.lower())
    if family is None:
        close = get_close_matches(name.lower(), FAMILIES, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The kernels are {', '.join(FAMILIES)}."
        raise InputError(f"There is no kernel called {name:.80}. {hint}")
    named = {keyword.arg: keyword.value for keyword in keywords}
    if "on" in named and isinstance(family, Radial):
        family = _field(family, named["on"], rotated=bool(named.keys() & {"width", "angle"}))
    parameters = (*family.parameters, AMPLITUDE)
    known = [*(parameter.name for parameter in parameters), "inputs"]
    known += ["on"] * isinstance(family, Radial | Field)
    given: dict[str, ast.expr] = {}
    for keyword in keywords:
        if keyword.arg is None or keyword.arg not in known:
            raise InputError(f"{name} has no {keyword.arg!s:.80}. It takes {', '.join(known)}.")
        if keyword.arg in given:
            raise InputError(f"{name} is given {keyword.arg} twice.")
        given[keyword.arg] = keyword.value
    *values, amplitude = (
        value
        for parameter in parameters
        for value in _values(parameter, given.get(parameter.name), f"{name}'s {parameter.name}")
    )
    inputs = _inputs(given["inputs"]) if "inputs" in given else None
    if isinstance(family, Field) and len(inputs := inputs or (0, 1)) != 2:
        raise InputError("A kernel on a map has two inputs, east and north, as in inputs=[1, 2].")
    return Term((Factor(family, tuple(values), inputs),), amplitude)


def _field(base: Radial, on: ast.expr, *, rotated: bool) -> Field:
    match on:
        case ast.Name("plane"):
            return Field(base, rotated=rotated)
        case ast.Name("globe") if not rotated:
            return Field(base, globe=True)
        case ast.Call(ast.Name("globe"), [_, _] as place, []):
            lon, lat = (float(ast.unparse(each)) for each in place)
            if abs(lon) <= 360 and abs(lat) <= 90:
                return Field(base, globe=True, rotated=rotated, near=(lon, lat))
    raise InputError(
        "on must be plane or globe. With an angle, give the longitude and latitude near which "
        "it holds, as in on=globe(8, 47)."
    )


def _values(
    parameter: Parameter, node: ast.expr | None, label: str, status: Status = "held"
) -> list[Hyperparameter]:
    match node:
        case None:
            return [Hyperparameter(parameter)]
        case ast.UnaryOp(ast.Invert(), guess):
            return _values(parameter, guess, label, "guess")
        case ast.List([_, *_] as items) if parameter.per_input:
            values = [value for item in items for value in _values(parameter, item, label, status)]
            if len(values) == len(items):  # not a list of lists
                return values
    try:
        number = float(ast.unparse(node))
    except ValueError:
        raise InputError(f"{label} must be a number, or ~number for a starting guess.") from None
    return [checked(Hyperparameter(parameter, number, status), label)]


def _inputs(node: ast.expr) -> Inputs:
    words = [ast.unparse(item) for item in (node.elts if isinstance(node, ast.List) else [node])]
    inputs = tuple(int(word) - 1 for word in words if word.isdecimal() and int(word) > 0)
    if not words or len(set(inputs)) < len(words):
        raise InputError("inputs must list different inputs, counted from 1, as in inputs=[1, 3].")
    return inputs


def _write_factor(factor: Factor, amplitude: list[Hyperparameter], number: Writer) -> str:
    groups = [
        *(factor.hyperparameters_of(parameter) for parameter in factor.family.parameters),
        amplitude,
    ]
    arguments = [
        f"{values[0].parameter.name}={_write_values(values, number)}"
        for values in groups
        if any(value.status != "free" for value in values)
    ]
    if isinstance(field := factor.family, Field):
        near = "({:g}, {:g})".format(*field.near) * field.rotated
        arguments.append(f"on=globe{near}" if field.globe else "on=plane")
    if factor.chosen_inputs and not (factor.family.kind == "field" and factor.inputs(2) == (0, 1)):
        arguments.append(f"inputs={[j + 1 for j in factor.chosen_inputs]}")
    return factor.family.name + (f"({', '.join(arguments)})" if arguments else "")


def _write_values(values: Sequence[Hyperparameter], number: Writer) -> str:
    words = [("" if value.held else "~") + number(value) for value in values]
    return words[0] if len(words) == 1 else f"[{', '.join(words)}]"


def write_number(value: Hyperparameter, digits: int | None) -> str:
    """A position, such as a date, may lie far from 0, so its digits count from the point."""
    if not digits:
        return repr(value.number).removesuffix(".0")
    whole = len(f"{abs(value.number):.0f}") if value.parameter.role == "position" else 1
    return f"{value.number:.{min(15, digits + whole - 1)}g}"
