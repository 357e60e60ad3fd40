"""Training the built-in recommenders on one part of a split, and recommending for the other."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from evaluation.offline.splits import Split
from studies.formats.documents import read_documents
from studies.systems.algorithms.model import ALGORITHMS, ratings_by_user, train


def read_items(path: Path) -> pd.DataFrame:
    """A catalogue, read as a collection would be."""
    rows = [(item.key, item.title, item.text, item.fields) for item in read_documents(path)]
    return pd.DataFrame(rows, columns=["item", "title", "text", "fields"])


def built_in_runs(
    split: Split, items: pd.DataFrame, depth: int
) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each algorithm's list for each test user. `content` needs more of the items than ids."""
    histories = ratings_by_user(split.training)
    users = sorted(set(split.test["user"]))
    for algorithm in ALGORITHMS:
        if algorithm != "content" or "title" in items:
            model = train(algorithm, split.training, items)
            ranked = (
                model.recommend(histories.get(user, {}), depth, seed=seed)
                for seed, user in enumerate(users)
            )
            lists = ([item for item, _score in scored] for scored in ranked)
            yield algorithm, dict(zip(users, lists, strict=True))
