"""The latest job about a collection, a system or an evaluation, as their screens show it."""

from typing import Any

from django.db.models import CharField, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Concat
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from studies.admin.access import owned_or_404
from studies.jobs.queue import UNFINISHED, run_again
from studies.models import Job


def with_job_state(rows: QuerySet) -> QuerySet:
    """Adds `job_state`: that of the latest job about each row."""
    subject = Concat(Value(f"{rows.model._meta.model_name}:"), Cast(OuterRef("pk"), CharField()))
    return rows.annotate(
        job_state=Subquery(Job.objects.filter(subject=subject).values("state")[:1])
    )


def state_badge(job_state: str | None, usable: bool) -> str:
    if job_state in UNFINISHED:
        return format_html('<span class="badge warning">{}</span>', _("Working"))
    style, label = ("good", _("Ready")) if usable else ("bad", _("Failed"))
    return format_html('<span class="badge {}">{}</span>', style, label)


@require_POST
def retry(request: HttpRequest, pk: int, model: Any) -> HttpResponse:
    row = owned_or_404(request, model, pk, edit=True)
    if latest := Job.objects.filter(subject=row.subject).first():
        run_again(Job.objects.filter(pk=latest.pk))
    return redirect(f"admin:studies_{model._meta.model_name}_change", pk)
