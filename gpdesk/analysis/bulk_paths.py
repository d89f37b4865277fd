"""Sample curves for intervals, which are drawn by the thousand and never shown one by one."""

from gpdesk.arrays import Array
from gpdesk.gp.kernels.paths import Paths


class BulkPaths(Paths):
    """The curves share one random stream, since starting one for each takes most of the time."""

    def normal(self, purpose: str, size: int) -> Array:
        if self.take is None or not len(self.curves):
            return super().normal(purpose, size)
        stream = self._stream(purpose, self.curves[0], self.take)
        return stream.standard_normal((size, len(self.curves)))
