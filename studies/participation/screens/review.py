"""Stage 4: "did you know it?", and matching the known items that were typed in stage 1."""

import difflib
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from studies.models import Ask, KnownItem
from studies.participation.forms import CrispyForm
from studies.participation.history import hits_of, marks_of
from studies.participation.screens.screen import Screen, record_familiarity
from studies.systems.catalogue import title_candidates

KNEW = {"yes": True, "no": False, "unsure": None}
NONE_OF_THESE = "none"


class ReviewScreen(Screen):
    template = "participation/review.html"

    @cached_property
    def hits(self) -> dict[str, dict[str, Any]]:
        return hits_of(self.place.trial)

    @cached_property
    def to_ask(self) -> list[str]:
        study, trial = self.place.study, self.place.trial
        keys = []
        if Ask.KNEW_FOUND in study.asks:
            keys += [item for item, grade in marks_of(trial).items() if grade >= study.found_from]
        if Ask.KNEW_LISTED in study.asks:
            keys += trial.sampled_items.order_by("pk").values_list("item", flat=True)
        if not keys:
            return []
        asked = set(self.place.participant.familiarity.values_list("item", flat=True))
        return [key for key in dict.fromkeys(keys) if key not in asked]

    @cached_property
    def unmatched(self) -> list[KnownItem]:
        if Ask.KNOWN not in self.place.study.asks:
            return []
        return list(self.place.trial.known_items.filter(item=None))

    @cached_property
    def candidates(self) -> dict[KnownItem, list[dict[str, Any]]]:
        """From the whole collection, whatever the condition; without one, from what was listed."""
        collection = self.place.study.collection
        if collection is not None:
            return {
                entry: [vars(hit) for hit in title_candidates(collection, entry.typed)]
                for entry in self.unmatched
            }

        def nearest(typed: str) -> list[dict[str, Any]]:
            def distance(hit: dict[str, Any]) -> float:
                title = hit.get("title", "").casefold()
                return -difflib.SequenceMatcher(None, typed.casefold()[:200], title[:200]).ratio()

            return sorted(self.hits.values(), key=distance)[:5]

        return {entry: nearest(entry.typed) for entry in self.unmatched}

    def needed(self) -> bool:
        return bool(self.unmatched or self.to_ask)

    @cached_property
    def form(self) -> CrispyForm:
        form = CrispyForm(self.data)
        required = {"required": _("Please choose one.")}
        answers = zip(KNEW, [_("I knew it"), _("New to me"), _("Not sure")], strict=True)
        knew = forms.ChoiceField(choices=list(answers), error_messages=required)
        form.fields.update({f"knew:{key}": knew for key in self.to_ask})
        for number, hits in enumerate(self.candidates.values()):
            choices = [(f"item:{hit['item']}", hit["item"]) for hit in hits]
            form.fields[f"match:{number}"] = forms.ChoiceField(
                choices=[*choices, (NONE_OF_THESE, "")], error_messages=required
            )
        return form

    def context(self) -> dict[str, Any]:
        form = self.form
        return {
            "form": form,
            "found": [(self.hits[key], form[f"knew:{key}"]) for key in self.to_ask],
            "typed": [
                (entry.typed, hits, form[f"match:{number}"])
                for number, (entry, hits) in enumerate(self.candidates.items())
            ],
        }

    def save(self) -> None:
        given, participant = self.form.cleaned_data, self.place.participant
        record_familiarity(participant, {key: KNEW[given[f"knew:{key}"]] for key in self.to_ask})
        for number, entry in enumerate(self.unmatched):
            choice = given[f"match:{number}"]
            entry.item = "" if choice == NONE_OF_THESE else choice.removeprefix("item:")
            # The same words, typed for a later task, need not be matched again.
            same = KnownItem.objects.filter(trial__participant=participant, typed=entry.typed)
            (same.filter(item=None) if entry.item else same.filter(pk=entry.pk)).update(
                item=entry.item
            )
        record_familiarity(participant, {e.item: True for e in self.unmatched if e.item})
        self.skip()

    def skip(self) -> None:
        self.place.trial.reviewed = True
        self.place.trial.save(update_fields=["reviewed"])
