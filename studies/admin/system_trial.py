"""The "Try it" page: one request, and the parsed results or the exact failure."""

import time
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from studies.admin.access import owned_or_404
from studies.models import Collection, System
from studies.models.fields import LinesFormField
from studies.systems.catalogue import title_candidates
from studies.systems.loading import load_system, system_kind
from studies.systems.protocol import Hit, Request, SystemFailure
from studies.systems.search import index_of

PAGE_SIZE = 10
MOST_LIKES = 50


class TrialForm(forms.Form):
    text = forms.CharField(
        label=_("Query"), required=False, widget=forms.TextInput({"size": 60, "autofocus": True})
    )
    likes = LinesFormField(
        label=_("Liked items"), required=False, help_text=_("Titles or ids, one a line.")
    )
    topic = forms.CharField(
        label=_("Topic id"),
        required=False,
        help_text=_("Optional. Picks a fixed list, and shows that topic's grades."),
    )
    participant = forms.CharField(
        label=_("Participant"), required=False, help_text=_("Optional, for per-participant lists.")
    )
    page = forms.IntegerField(label=_("Page"), initial=1, min_value=1, max_value=100)


def try_system(request: HttpRequest, pk: int) -> HttpResponse:
    row = owned_or_404(request, System, pk)
    abilities = system_kind(row)
    form = TrialForm(request.POST if request.method == "POST" else None)
    if not (abilities.queries or abilities.chats):
        del form.fields["text"]
    if not abilities.recommends:
        del form.fields["likes"], form.fields["participant"]
    context = {"title": _("Try “%s”") % row, "form": form, "original": row, "opts": System._meta}
    if form.is_valid():
        try:
            context |= _outcome(row, form.cleaned_data)
        except SystemFailure as failure:
            context["failure"] = str(failure)
    return render(
        request, "admin/studies/system/try.html", admin.site.each_context(request) | context
    )


def _outcome(row: System, given: dict[str, Any]) -> dict[str, Any]:
    system = load_system(row)
    liked = [_item(row.collection, typed) for typed in given.get("likes", [])[:MOST_LIKES]]
    asked = Request(
        text=given.get("text", ""),
        offset=(given["page"] - 1) * PAGE_SIZE,
        limit=PAGE_SIZE,
        topic=given["topic"],
        participant=given.get("participant") or "trial",
        ratings={hit.item: 5.0 for hit in liked},
    )
    started = time.perf_counter()
    response = system.respond(asked)
    milliseconds = 1000 * (time.perf_counter() - started)
    grades = {}
    if row.collection:
        grades = dict(
            row.collection.judgements.filter(topic=asked.topic).values_list("item", "grade")
        )
    ranked = enumerate(response.hits, asked.offset + 1)
    return {
        "response": response,
        "results": [(rank, hit, grades.get(hit.item)) for rank, hit in ranked],
        "milliseconds": milliseconds,
        "liked": liked,
    }


def _item(collection: Collection | None, typed: str) -> Hit:
    if collection is None:
        return Hit(typed, typed)
    index = index_of(collection)
    if not index.lacking([typed]):
        return index.shown([Hit(typed)], Request())[0]
    for hit in title_candidates(collection, typed, 1):
        return hit
    raise SystemFailure(_("No item has an id or a title like “%s”.") % typed)
