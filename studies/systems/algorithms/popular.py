"""The items that most users chose, the same for everyone."""

from numpy.typing import NDArray

from studies.systems.algorithms.inputs import Arrays, Taste, Training


def train(training: Training) -> Arrays:
    return {"users": training.chosen.getnnz(axis=0)}


def score(arrays: Arrays, taste: Taste) -> NDArray:
    return arrays["users"]
