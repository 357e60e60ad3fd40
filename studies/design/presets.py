"""How published scales are scored. No wording: the researcher supplies the items.

A question whose scale is a preset's name is scored by it. Items are numbered by position, from 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from studies.translatable import gettext_noop as _

# "two_thirds": a mean of the answered items, if that share is answered. "none": all are needed.
# "one_as_midpoint": one missing item counts as the middle of the range.
Missing = Literal["two_thirds", "none", "one_as_midpoint"]


@dataclass(frozen=True)
class Preset:
    label: str
    source: str
    # None: the researcher decides, and gives each item's subscale and direction.
    items: int | None
    # The range of an answer, and that of a score, onto which the mean is mapped.
    answers: tuple[int, int]
    scores: tuple[int, int]
    reverse: tuple[int, ...] = ()
    subscales: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    # Subscales that are reported without the reversal that the overall score needs.
    unreversed: tuple[str, ...] = ()
    # What the overall score is the mean of, if there is one.
    overall: Literal["items", "subscales"] | None = "items"
    missing: Missing = "two_thirds"
    # Whether answers with another number of points are rescaled, and not refused.
    any_range: bool = False
    # The score of each answer from the lowest up, in place of the mapping onto `scores`.
    codes: tuple[int, ...] = ()
    better: Literal["higher", "lower"] = "higher"


WORKLOADS = ("mental", "physical", "temporal", "performance", "effort", "frustration")

PRESETS = {
    "sus": Preset(
        _("System Usability Scale"),
        "Brooke (1996)",
        items=10,
        answers=(1, 5),
        scores=(0, 100),
        reverse=(2, 4, 6, 8, 10),
        missing="one_as_midpoint",
    ),
    "umux_lite": Preset(
        _("UMUX-Lite"),
        "Lewis, Utesch and Maher (2013)",
        items=2,
        answers=(1, 7),
        scores=(0, 100),
        missing="none",
    ),
    "nasa_tlx": Preset(
        _("Raw NASA-TLX"),
        "Hart and Staveland (1988); Hart (2006)",
        items=6,
        answers=(0, 100),
        scores=(0, 100),
        subscales={name: (number,) for number, name in enumerate(WORKLOADS, 1)},
        missing="none",
        any_range=True,
        better="lower",
    ),
    "ueq_s": Preset(
        _("User Experience Questionnaire, short"),
        "Schrepp, Hinderks and Thomaschewski (2017)",
        items=8,
        answers=(1, 7),
        scores=(-3, 3),
        subscales={"pragmatic": (1, 2, 3, 4), "hedonic": (5, 6, 7, 8)},
        overall="subscales",
    ),
    "ues_sf": Preset(
        _("User Engagement Scale, short form"),
        "O'Brien, Cairns and Hall (2018)",
        items=12,
        answers=(1, 5),
        scores=(1, 5),
        reverse=(4, 5, 6),
        subscales={
            "focused_attention": (1, 2, 3),
            "perceived_usability": (4, 5, 6),
            "aesthetic_appeal": (7, 8, 9),
            "reward": (10, 11, 12),
        },
        overall="subscales",
    ),
    "resque": Preset(
        _("ResQue"),
        "Pu, Chen and Hu (2011)",
        items=None,
        answers=(1, 5),
        scores=(1, 5),
        overall=None,
    ),
    "jian": Preset(
        _("Trust in automated systems"),
        "Jian, Bisantz and Drury (2000)",
        items=12,
        answers=(1, 7),
        scores=(1, 7),
        reverse=(1, 2, 3, 4, 5),
        subscales={"distrust": (1, 2, 3, 4, 5), "trust": (6, 7, 8, 9, 10, 11, 12)},
        unreversed=("distrust",),
    ),
    "tia": Preset(
        _("Trust in Automation (TiA)"),
        "Körber (2019)",
        items=19,
        answers=(1, 5),
        scores=(1, 5),
        reverse=(5, 7, 10, 15, 16),
        subscales={
            "reliability": (1, 6, 10, 13, 15, 19),
            "understanding": (2, 7, 11, 16),
            "familiarity": (3, 17),
            "intention_of_developers": (4, 8),
            "propensity_to_trust": (5, 12, 18),
            "trust_in_automation": (9, 14),
        },
        overall=None,
    ),
    "nps": Preset(
        _("Net Promoter Score"),
        "Reichheld (2003)",
        items=1,
        answers=(0, 10),
        scores=(-100, 100),
        missing="none",
        codes=(*[-100] * 7, 0, 0, 100, 100),
    ),
}
