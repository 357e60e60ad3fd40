"""Team-draft interleaving (Radlinski, Kurup and Joachims, 2008). No Django."""

from collections.abc import Iterator, Sequence
from random import Random


def coins(*seed: object) -> Iterator[bool]:
    """Fair tosses that are the same for the same seed, such as a user and a query."""
    generator = Random(repr(seed))
    while True:
        yield generator.random() < 0.5


def team_draft(
    a: Sequence[str], b: Sequence[str], tosses: Iterator[bool], length: int
) -> list[tuple[str, int | None]]:
    """Merge two rankings into items with their owners: 0 for `a`, 1 for `b`.

    The team with fewer picks adds its best item not yet shown. When they are level a toss
    decides, and True lets `a` go first. Once either has run out, the rest have no owner.
    """
    waiting = [list(reversed(a)), list(reversed(b))]
    picks = [0, 0]
    owners: dict[str, int | None] = {}
    while len(owners) < length:
        for ranking in waiting:
            while ranking and ranking[-1] in owners:
                ranking.pop()
        if all(waiting):
            team = int(not next(tosses) if picks[0] == picks[1] else picks[1] < picks[0])
            picks[team] += 1
            owners[waiting[team].pop()] = team
        elif any(waiting):
            owners[(waiting[0] or waiting[1]).pop()] = None
        else:
            break
    return list(owners.items())
