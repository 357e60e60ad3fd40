"""Every item with the same chance, in an order that the seed fixes."""

import numpy as np
from numpy.typing import NDArray

from studies.systems.algorithms.inputs import Arrays, Taste, Training


def train(training: Training) -> Arrays:
    return {}


def score(arrays: Arrays, taste: Taste) -> NDArray:
    return np.random.default_rng(abs(taste.seed)).random(taste.item_count)
