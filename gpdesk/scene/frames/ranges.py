"""The range that each axis of a picture covers, in its column's coordinates."""

from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.view import View, column_across

Ranges = dict[str, tuple[float, float]]  # the lower and upper end, by the column's name


def ranges_of(frame: Frame, view: View) -> Ranges:
    """`view` is that of the plot against one input. Slices and maps have their own."""
    measurements = frame.recipe.measurements
    if frame.maps and (triangle := frame.maps.plane.triangle):
        ends = zip(triangle.inputs, triangle.low.tolist(), strict=True)
        return {each.column.name: (low, low + triangle.span) for each, low in ends}
    if frame.maps:
        across, up = (each.column.name for each in frame.maps.inputs)
        return {across: frame.maps.view.ends, up: _upright(frame.maps.view)}
    inputs = {each.input.column.name: each.view.ends for each in frame.slices}
    ranges = inputs or {column_across(measurements).name: view.ends}
    for own, whole in (frame, view), *((other.frame, other.view) for other in frame.others):
        ranges[own.recipe.measurements.y.name] = _upright(own.slices[0].view if inputs else whole)
    return ranges


def _upright(view: View) -> tuple[float, float]:
    return (10**view.bottom, 10**view.top) if view.log_y else (view.bottom, view.top)
