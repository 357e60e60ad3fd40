"""Division that does not warn, and measures whose overall value is a ratio of sums."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def divide(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = np.nan) -> Floats:
    top, bottom = np.broadcast_arrays(numerator, denominator)
    return np.divide(top, bottom, out=np.full(top.shape, otherwise, float), where=bottom != 0)


@dataclass(frozen=True)
class Micro:
    """A micro average: the parts are summed over queries before they are divided."""

    numerator: Floats
    denominator: Floats
    power: float = 1

    @property
    def per_query(self) -> Floats:
        return divide(self.numerator, self.denominator) ** self.power

    @property
    def overall(self) -> float:
        return float(divide(self.numerator.sum(), self.denominator.sum()) ** self.power)

    @property
    def linearised(self) -> Floats:
        """Values whose mean is `overall` and whose spread is its error (the delta method)."""
        ratio = divide(self.numerator.sum(), self.denominator.sum())
        counted = self.denominator > 0
        size = divide(self.denominator.sum(), counted.sum())
        residual = np.where(counted, (self.numerator - ratio * self.denominator) / size, np.nan)
        return self.overall + divide(self.power * self.overall, ratio, 0) * residual
