import numpy as np
import pytest

from gpdesk.files.importing import imported, table_of
from gpdesk.files.reading import read_text
from gpdesk.gp import formula
from gpdesk.scene import building
from gpdesk.scene.frame import Renderer
from gpdesk.scene.measurements import Roles
from gpdesk.scene.parts import decomposed
from gpdesk.scene.source import ReadOptions
from gpdesk.scene.view import View


@pytest.mark.parametrize(
    ("kernel", "said"),
    [
        ("linear", "rise of about 3 between 1 and 1000."),
        ("constant * after(at=2, width=0.01)", " at 100."),
        ("constant * before(at=1e80)", " at 1e+300"),
        ("rbf(length=0.5)", "changes over about 0.5 decades"),
    ],
)
def test_along_a_log_input_places_are_in_the_users_units(kernel, said):
    rows = "".join(f"{dose},{np.log10(dose)}\n" for dose in np.geomspace(1, 1000, 31))
    scene = imported(table_of(read_text(f"dose,y\n{rows}")), Roles(), None, ReadOptions())
    scene = building.with_kernel(building.with_log_inputs(scene, (0,)), formula.parse(kernel))
    frame = Renderer().render(scene, scene.manual, View(0, 3, log_x=True))
    assert said in " ".join(decomposed(frame, frame.fit).sentences)
