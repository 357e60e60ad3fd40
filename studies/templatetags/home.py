"""What the admin's home page says about a researcher's work."""

from typing import Any

from django import template
from django.db.models import Count, Q

from studies.models import Collection, Study, System

register = template.Library()
STUDIES_SHOWN = 12


@register.simple_tag
def work_of(user: Any) -> dict[str, Any]:
    counted = Q(
        participants__kind="real",
        participants__status="completed",
        participants__over_quota=False,
        participants__exclusion="",
    )
    studies = Study.objects.visible_to(user).annotate(
        completed=Count("participants", filter=counted)
    )
    return {
        "studies": studies.order_by("-pk")[:STUDIES_SHOWN],
        "more": studies.count() > STUDIES_SHOWN,
        "collections": Collection.objects.visible_to(user).filter(ready=True).count(),
        "systems": System.objects.visible_to(user).count(),
    }
