"""Arithmetic as people type it, such as `x sin(3x)` or `mass / [volume (ml)]`.

It is parsed, and never run. The caller says which names it may use.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import Any

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError

_NAMES = "sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt abs sign floor"
FUNCTIONS: dict[str, Callable[[Any], Any]] = {name: getattr(np, name) for name in _NAMES.split()}
FUNCTIONS["ln"] = np.log
_CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.Gt: np.greater,
    ast.LtE: np.less_equal,
    ast.GtE: np.greater_equal,
}
_SIGNS = {"^": "**", "−": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "²": "**2", "³": "**3"}
_LETTER = r"[^\W²³π]"
_DATE = r"\d{4}-\d\d-\d\d\b"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_TOKEN = rf"{_NUMBER}|{_LETTER}+|\[.+?\]|\*\*|[<>]=|\S"
_ARITHMETIC = re.compile(r"\.?[0-9].*|\*\*[23]?|[<>]=?|[-+*/%()]")
_MAX_TOKENS = 500  # Longer formulas could nest too deeply to be evaluated.
_HUGE = 1e80


@dataclass(frozen=True)
class Token:
    text: str  # as it was typed
    start: int
    variable: int | None = None  # the number of the variable that it names, if any


@dataclass(frozen=True)
class Expression:
    """A parsed formula. Its variables are known by the numbers that the caller gave their names."""

    text: str
    tokens: tuple[Token, ...]
    tree: ast.expr

    @classmethod
    def parse(
        cls, text: str, names: Mapping[str, int], example: str, *, dates: bool = False
    ) -> "Expression":
        """With `dates`, 2024-03-31 is a date, counted in days from 1970, and not a subtraction."""
        tokens = tuple(_tokens(text, names, dates))
        try:
            if len(tokens) > _MAX_TOKENS:
                raise InputError("This formula is too long.")
            tree = ast.parse(_in_python(tokens, names), mode="eval").body
            expression = cls(text, tokens, tree)
            expression(lambda _: np.zeros(1), 1)
        except InputError:
            raise
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
            marks = [token.text for token in tokens]
            unpaired = marks.count("(") != marks.count(")")
            hint = "Its ( and ) do not pair up." if unpaired else f"It should look like {example}."
            raise InputError(f"“{' '.join(text.split())[:80]}” cannot be read. {hint}") from None
        return expression

    @property
    def variables(self) -> set[int]:
        return {token.variable for token in self.tokens if token.variable is not None}

    def __call__(self, variable: Callable[[int], Array], count: int) -> Array:
        """`count` values, with NaN wherever a variable is missing or the result is not finite."""
        known = {f"v{i}": variable(i) for i in self.variables}
        with np.errstate(all="ignore"):
            values = _value(self.tree, known) + np.zeros(count)
        valid = np.abs(values) < _HUGE
        for each in known.values():
            valid &= ~np.isnan(each)
        return np.where(valid, values, np.nan)

    def spelled(self, name: Callable[[int], str]) -> str:
        """The text, with every variable called by `name`."""
        text = self.text
        for token in reversed(self.tokens):
            if token.variable is not None:
                end = token.start + len(token.text)
                text = text[: token.start] + name(token.variable) + text[end:]
        return text

    def is_date(self, dates: Collection[int]) -> bool:
        """Whether the result is a date, given the variables that are."""
        return _is_date(self.tree, {f"v{i}" for i in dates})


def spellings(names: Mapping[str, int]) -> dict[str, int]:
    """The ways to write these names. One such as 2020 or %RH needs its brackets."""
    bare = {text: i for text, i in names.items() if text[:1].isalpha()}
    return bare | {f"[{text}]": i for text, i in names.items()}


def _tokens(text: str, names: Mapping[str, int], dates: bool) -> Iterator[Token]:
    """The longest name wins, so a name may hold spaces and signs. Case counts only in a tie."""
    pattern = re.compile(f"{_DATE}|{_TOKEN}" if dates else _TOKEN, re.IGNORECASE)
    in_word, at = re.compile(_LETTER * 2), 0
    while found := pattern.search(text, at):
        at = found.start()
        fitting = [
            name
            for name in names
            if text[at : at + len(name)].lower() == name.lower()
            and not in_word.match(text, at + len(name) - 1)
        ]
        name = max(fitting, key=lambda name: (len(name), text.startswith(name, at)), default="")
        called = name.lower() in FUNCTIONS and text[at + len(name) :].lstrip().startswith("(")
        named = name and not called
        token = Token(text[at : at + len(name)], at, names[name]) if named else Token(found[0], at)
        yield token
        at += len(token.text)


def _in_python(tokens: tuple[Token, ...], names: Collection[str]) -> str:
    """The tokens in Python's syntax, with a * for each implicit multiplication."""
    words: list[str] = []
    for token in tokens:
        word = _word(token, names)
        ends_value = words and words[-1] not in FUNCTIONS and re.search(r"[\w.)]$", words[-1])
        words += ["*", word] if ends_value and re.match(r"[a-z(]", word) else [word]
    return " ".join(words)


def _word(token: Token, names: Collection[str]) -> str:
    word = _SIGNS.get(token.text, token.text.lower())
    if token.variable is not None:
        return f"v{token.variable}"
    if re.fullmatch(_DATE, word):
        try:
            return f"date({(date.fromisoformat(word) - date(1970, 1, 1)).days})"
        except ValueError:
            raise InputError(f"“{word}” is not a date. Write it as 2024-03-31.") from None
    if word in FUNCTIONS or word in _CONSTANTS or _ARITHMETIC.fullmatch(word):
        return word
    if word == ",":
        raise InputError("A comma has no meaning here. Write decimals with a point, as in 1.5.")
    bare = [name for name in names if not name.startswith("[")]
    if close := get_close_matches(token.text.strip("[]"), [*bare, *FUNCTIONS], 1, 0.7):
        hint = f"Did you mean “{close[0]}”?"
    else:
        variables = "the names of columns" if len(names) > 1 else "".join(names)
        hint = f"A formula may use {', '.join([variables, *_CONSTANTS, *FUNCTIONS])}."
    raise InputError(f"“{token.text[:40]}” has no meaning here. {hint}")


def _value(node: ast.expr, known: Mapping[str, Array]) -> Any:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name) if name in known or name in _CONSTANTS:
            return known[name] if name in known else _CONSTANTS[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(operand, known))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
            type(op) in _OPERATORS
        ):
            return 1.0 * _OPERATORS[type(op)](_value(left, known), _value(right, known))
        case ast.Call(ast.Name("date"), [days], []):
            return _value(days, known)
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return FUNCTIONS[name](_value(argument, known))
    raise SyntaxError


def _is_date(node: ast.AST, dates: Collection[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in dates
        case ast.Call(ast.Name("date")):
            return True
    parts = [_is_date(p, dates) for p in ast.iter_child_nodes(node) if isinstance(p, ast.expr)]
    match node, parts:
        case (ast.BinOp(op=ast.Sub()) | ast.Compare(), [True, True]):
            return False
        case (ast.BinOp(op=ast.Add() | ast.Sub()), [True, False]):
            return True
        case (ast.BinOp(op=ast.Add()), [False, True]):
            return True
    if any(parts):
        raise InputError(
            "Subtract one date from another to get days, as in date - 2024-03-31, or add days to "
            "a date. Nothing else can be done with dates."
        )
    return False
