"""Who takes part, and in which arm. docs/live.md gives servers the same recipe."""

import hashlib
import hmac
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from studies.models import Experiment


def draw(salt: str, purpose: str, client: str) -> int:
    """Each purpose has a draw of its own, so raising the traffic moves nobody to another arm."""
    return int(hashlib.sha256(f"{salt}:{purpose}:{client}".encode()).hexdigest()[:12], 16)


def arm_position(salt: str, weights: Iterable[int], client: str) -> int:
    ends = list(accumulate(weights))
    return bisect_right(ends, draw(salt, "arm", client) % ends[-1])


def arm_of(experiment: Experiment, client: str) -> str:
    weights = experiment.weights
    return list(weights)[arm_position(experiment.salt, weights.values(), client)]


def takes_part(experiment: Experiment, client: str) -> bool:
    if experiment.assigner == Experiment.Assigner.SITE:
        return True
    return draw(experiment.salt, "traffic", client) % 100 < experiment.traffic


def is_asked(experiment: Experiment, client: str) -> bool:
    sampled = draw(experiment.salt, "survey", client) % 100 < experiment.survey_share
    return bool(experiment.survey) and sampled


def pseudonym(experiment: Experiment, client: str) -> str:
    """All that is stored of a visitor's id. It differs from one experiment to the next."""
    return hmac.digest(experiment.id_secret.encode(), client.encode(), "sha256").hex()[:24]
