"""Gaussian process regression. `gpdesk.fit` does from Python what the window does."""

from typing import TYPE_CHECKING

from gpdesk.errors import InputError
from gpdesk.gp.prediction import Prediction

if TYPE_CHECKING:
    from gpdesk.api import EncodedFit as Fit
    from gpdesk.api import fit
    from gpdesk.api.campaign import plan

__version__ = "0.2.0"
__all__ = ["Fit", "InputError", "Prediction", "fit", "plan"]


def __getattr__(name: str) -> object:
    """Imports `gpdesk.api` on first use, since it loads every analysis and would slow a launch."""
    if name == "plan":
        from gpdesk.api.campaign import plan

        return plan
    if name not in ("Fit", "fit"):
        raise AttributeError(f"module 'gpdesk' has no attribute {name!r}")
    from gpdesk import api

    return api.fit if name == "fit" else api.EncodedFit
