"""The debrief and the completion code."""

import re
from typing import Any
from urllib.parse import quote

from studies.models import Ending, OutsideId, Participant
from studies.participation.screens.screen import Screen


def return_address(ending: Ending | None, outside_id: str) -> str:
    if ending is None:
        return ""
    return re.sub(r"(?<==)XXXX\b", quote(outside_id, safe=""), ending.url, flags=re.IGNORECASE)


class EndingScreen(Screen):
    template = "participation/ending.html"

    def context(self) -> dict[str, Any]:
        participant = self.place.participant
        screened_out = participant.status == Participant.Status.SCREENED_OUT
        outcome = Ending.Outcome.SCREENED_OUT if screened_out else Ending.Outcome.COMPLETED
        ending = self.place.study.endings.filter(outcome=outcome).first()
        outside = OutsideId.objects.filter(participant=participant).first()
        return {
            "outcome": outcome,
            "code": participant.completion_code,
            "return_address": return_address(ending, outside.value if outside else ""),
        }
