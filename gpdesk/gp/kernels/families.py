"""The kernel families. A new kernel is one class, and one entry in `FAMILIES`."""

from gpdesk.gp.kernels.calendar import Season, Weekend
from gpdesk.gp.kernels.changes import After, Before
from gpdesk.gp.kernels.cycles import Cosine, Periodic
from gpdesk.gp.kernels.damped import Damped
from gpdesk.gp.kernels.family import Family, Inputs
from gpdesk.gp.kernels.parameters import AMPLITUDE, LENGTH, NOISE, Parameter
from gpdesk.gp.kernels.plain import Batch, Constant, Linear, Offset, Subject, White
from gpdesk.gp.kernels.radial import Matern12, Matern32, Matern52, Radial, RationalQuadratic, Rbf
from gpdesk.gp.kernels.walk import Walk
from gpdesk.gp.kernels.warp import SmoothWarp, Warp

__all__ = ["AMPLITUDE", "LENGTH", "NOISE", "Family", "Inputs", "Linear", "Parameter", "Radial"]

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Rbf(),
        Matern52(),
        Matern32(),
        Matern12(),
        RationalQuadratic(),
        Walk(),
        Damped(),
        Periodic(),
        Cosine(),
        Season(),
        Weekend(),
        Linear(),
        Before(),
        After(),
        Warp(),
        SmoothWarp(),
        Constant(),
        Offset(),
        Batch(),
        Subject(),
        White(),
    )
}
