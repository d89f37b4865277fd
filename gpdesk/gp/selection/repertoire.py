"""Which moves a search makes, in which order."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gpdesk.gp.data import Data
from gpdesk.gp.model import Choice, Model
from gpdesk.gp.selection.moves import changes, cycles, fields, options, terms
from gpdesk.gp.selection.moves.parent import Move


class _Listing(NamedTuple):
    move: Move
    choice: Choice  # the choice that must be left to the data
    # A series has one input, of numbers or dates. Groups have several, but are no table.
    data: Literal["series", "table", "several", "map", "any"]
    quick: int  # how many of its most promising models a quick search trains


# The search is greedy, so a move comes before those that could imitate it.
_REPERTOIRE = [
    _Listing(terms.add_offsets, "kernel", "table", 1),
    _Listing(cycles.add_clear_cycle, "kernel", "series", 2),
    _Listing(options.change_log_inputs, "log_inputs", "series", 2),
    _Listing(options.resist_gross_outliers, "robust", "series", 1),
    _Listing(changes.add_step_or_sharp_place, "kernel", "series", 3),
    _Listing(terms.add_slow_difference, "kernel", "several", 1),
    _Listing(options.change_transform, "transform", "any", 2),
    _Listing(options.change_log_inputs, "log_inputs", "several", 2),
    _Listing(fields.add_field, "kernel", "map", 2),
    _Listing(fields.rotate_field, "kernel", "map", 1),
    _Listing(fields.couple_inputs, "kernel", "map", 1),
    _Listing(terms.fan_out, "kernel", "any", 1),
    _Listing(options.change_trend, "mean", "any", 1),
    _Listing(terms.add_batch_effect, "kernel", "any", 1),
    _Listing(options.change_noise, "noise", "any", 1),
    _Listing(options.change_robustness, "robust", "any", 1),
    _Listing(cycles.add_cycle, "kernel", "series", 2),
    _Listing(terms.change_smoothness, "kernel", "any", 2),
    _Listing(fields.add_scale, "kernel", "map", 1),
    _Listing(terms.add_wander, "kernel", "series", 1),
    _Listing(cycles.vary_cycle, "kernel", "series", 2),
    _Listing(terms.add_ripple, "kernel", "several", 1),
    _Listing(terms.separate_inputs, "kernel", "table", 1),
    _Listing(terms.remove_term, "kernel", "any", 1),
    _Listing(changes.remove_sharp_place, "kernel", "series", 1),
    _Listing(terms.shorten_lengths, "kernel", "table", 6),
    _Listing(terms.add_effect, "kernel", "table", 0),
    _Listing(terms.join_inputs, "kernel", "table", 0),
    _Listing(changes.add_regime, "kernel", "series", 0),
    _Listing(cycles.add_oscillation, "kernel", "series", 0),
    _Listing(cycles.confine_cycle, "kernel", "series", 0),
]


def moves(model: Model, data: Data) -> Iterator[tuple[Move, int | None]]:
    """Each move that applies, with how many of its models to train. None is all of them."""
    kinds = ["series"] if data.is_series else ["several", *["table"] * (data.group_input is None)]
    kinds += ["map"] * bool(data.coordinates or fields.may_be_map(data))
    for move, choice, kind, quick in _REPERTOIRE:
        if kind in ("any", *kinds) and choice in model.choices and (quick or model.thorough):
            yield move, None if model.thorough else quick
