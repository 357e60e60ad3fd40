"""What the algorithms are given. Items are known by their place in one list."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

if TYPE_CHECKING:
    import pandas as pd

Arrays = dict[str, NDArray]


@dataclass(frozen=True)
class Training:
    # Users by items: 1 where the user chose the item.
    chosen: csr_matrix
    # One row for each item, with any of `title`, `text` and `fields`.
    items: "pd.DataFrame"


@dataclass(frozen=True)
class Taste:
    places: NDArray[np.intp]
    # Up to 1 for a liked item, and below 0 for a disliked one.
    weights: NDArray[np.float32]
    seed: int
    item_count: int


def packed(matrix: csr_matrix) -> Arrays:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return parts | {"shape": np.array(matrix.shape)}


def unpacked(arrays: Arrays) -> csr_matrix:
    parts = (arrays["data"], arrays["indices"], arrays["indptr"])
    return csr_matrix(parts, shape=tuple(arrays["shape"]))
