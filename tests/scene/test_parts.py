import numpy as np
import pytest

from gpdesk.files.importing import imported
from gpdesk.files.reading import read_text
from gpdesk.files.reading.records import table_of
from gpdesk.gp.kernels import formula
from gpdesk.scene.edits import models
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.parts import decomposed
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions


@pytest.mark.parametrize(
    ("kernel", "said"),
    [
        ("linear", "rise of about 3 between 1 and 1000."),
        ("constant * after(at=2, width=0.01)", " at 100."),
        ("constant * before(at=1e80)", " at 1e+100"),
        ("rbf(length=0.5)", "a factor of 3.16"),
    ],
)
def test_along_a_log_input_places_are_in_the_users_units(kernel, said):
    rows = "".join(f"{dose},{np.log10(dose)}\n" for dose in np.geomspace(1, 1000, 31))
    scene = imported(table_of(read_text(f"dose,y\n{rows}")), Roles(), None, ReadOptions())
    scene = models.with_kernel(models.with_log_inputs(scene, (0,)), formula.parse(kernel))
    frame = Renderer().render(scene, scene.manual, View(0, 3, log_x=True))
    assert said in " ".join(decomposed(frame, frame.fit).sentences)
