"""Hides and shows groups. Asking to hide them all shows them all."""

from collections.abc import Collection

from gpdesk.scene.edits.tables import with_display
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.scene import Scene


def showing(scene: Scene, codes: Collection[int]) -> Scene:
    groups = grouping.groups if (grouping := grouping_of(scene)) and codes else ()
    return with_display(scene, hidden_groups=tuple(g.label for g in groups if g.code not in codes))


def toggled(scene: Scene, code: int) -> Scene:
    return showing(scene, _shown(scene) ^ {code})


def isolated(scene: Scene, code: int) -> Scene:
    """Shows this group alone or, if it already is alone, all of them."""
    return showing(scene, () if _shown(scene) == {code} else (code,))


def _shown(scene: Scene) -> set[int]:
    return {group.code for group in grouping.shown} if (grouping := grouping_of(scene)) else set()
