"""The wording of the one question that a page may ask."""

from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext as _


def wording(question: str) -> dict[str, Any]:
    """In the language of the request. Each choice is a value and its label."""
    degrees = [_("Not at all"), _("Slightly"), _("Moderately"), _("Very"), _("Completely")]
    scale = list(enumerate(degrees, 1))
    text, choices = {
        "satisfaction": (_("How satisfied are you with these results?"), scale),
        "trust": (_("How confident are you that you can trust these results?"), scale),
        "known": (_("Did you know this already?"), [(1, _("Yes")), (0, _("No"))]),
    }[question]
    words = {"text": text, "choices": choices, "dismiss": _("No thanks")}
    return {"question": question, "language": get_language()} | words
