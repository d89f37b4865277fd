"""What a kernel's term stands for, in the words of the manual."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from gpdesk.gp.kernels.family import Kind
from gpdesk.gp.kernels.kernel import Factor, Term
from gpdesk.text import in_words

_MOST_NAMES = 4  # A longer list of inputs would not fit above a picture.


@dataclass(frozen=True)
class TermSummary:
    """A bound term's factors, sorted by their kinds, and the words for their product."""

    term: Term
    dimensions: int
    categories: bool = False  # whether any input is categorical

    def of(self, kind: Kind) -> list[Factor]:
        return [factor for factor in self.term.factors if factor.family.kind == kind]

    @property
    def kind(self) -> Kind:
        return min((factor.family.kind for factor in self.term.factors), key=get_args(Kind).index)

    @property
    def inputs(self) -> list[int]:
        return sorted({j for factor in self.term.factors for j in factor.inputs(self.dimensions)})

    @property
    def noun(self) -> str:
        """The roughest leading factor's noun, qualified by the others: "drifting cycle"."""
        noun = min((f.family for f in self.of(self.kind)), key=lambda f: f.smoothness).noun
        if (self.dimensions > 1 or self.categories) and self.kind != "field":
            noun = noun.replace("variation", "effect")
        if self.kind == "cycle" and self.of("wander"):
            noun = f"drifting {noun}"
        if self.kind in ("cycle", "wander") and self.of("line"):
            return f"growing {noun}"
        return f"curved {noun}" if self.kind == "line" and len(self.of("line")) > 1 else noun

    def title(self, names: Sequence[str] = ()) -> str:
        """The noun, with the inputs that the term acts on and its side of any change point."""
        title = self.noun
        if self.kind == "field" and len(self.inputs) == 2:
            title += " across the map"
        elif self.dimensions > 1 and self.kind != "level":
            listed = in_words([names[j] if names else str(j + 1) for j in self.inputs])
            listed = listed if names else f"input{'s' * (len(self.inputs) > 1)} {listed}"
            listed = listed if len(self.inputs) <= _MOST_NAMES else f"{len(self.inputs)} inputs"
            title += f" {'of' if title.endswith('effect') else 'along'} {listed}"
        if self.kind != "gate" and (sides := {g.family.title.lower() for g in self.of("gate")}):
            title += f" {sides.pop()}" if len(sides) == 1 else " between changes"
        return f"{title} with a sharp place" if self.kind != "warp" and self.of("warp") else title
