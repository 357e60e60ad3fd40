"""Stage 2: searching, browsing, chatting or judging."""

import random
from itertools import compress
from typing import Any

from django.utils.translation import gettext as _

from studies.models import Ask, Condition, Event, SampledItem, Study, Trial
from studies.participation import limits
from studies.participation.history import (
    awaited_request,
    hits_of,
    last_of,
    listings_of,
    marks_of,
    rounds_done,
)
from studies.participation.loaded import loaded
from studies.participation.place import Place, neutral_label
from studies.participation.screens.screen import Screen
from studies.templatetags.seeklab import hit_title

Interface = Condition.Interface
SAMPLE_SIZE = 20
LONGEST_WAIT_SECONDS = 180
# The browser's stopwatch starts a moment after the server's.
TIMER_SLACK_SECONDS = 0.25


def mark_choices(place: Place) -> list[tuple[int, str]]:
    liking = place.trial.condition.interface == Interface.BROWSE
    if place.study.marks == Study.Marks.BINARY:
        labels = [_("Not for me"), _("Like")] if liking else [_("Not relevant"), _("Relevant")]
    elif liking:
        labels = [_("Not for me"), _("So-so"), _("Like"), _("Love")]
    else:
        labels = [_("Not relevant"), _("Marginal"), _("Relevant"), _("Highly relevant")]
    return list(enumerate(labels))[::-1]


class TaskScreen(Screen):
    template = "participation/task/page.html"
    error = ""
    ended_at = 0.0

    def begin(self) -> None:
        trial = self.place.trial
        if trial.started_at is None:
            Trial.objects.filter(pk=trial.pk, started_at=None).update(started_at=self.place.now)
            trial.refresh_from_db(fields=["started_at"])

    def context(self) -> dict[str, Any]:
        place, trial = self.place, self.place.trial
        marks, hits = marks_of(trial), hits_of(trial)
        start = (trial.started_at or place.now) - place.now
        limit = trial.task.max_seconds
        requests = listings_of(trial).filter(side=0).values_list("page", "sequence", "cause")
        labelled = place.study.final_preference and not trial.right_condition
        return {
            "trial": trial,
            "trial_count": place.trial_count,
            "interface": trial.condition.interface,
            "catalogue": trial.condition.catalogue and not trial.right_condition,
            "label": neutral_label(trial.block) if labelled else "",
            "error": self.error,
            "longest": limits.LONG_TEXT_CHARACTERS,
            "state": {
                "trial": trial.number,
                "interface": trial.condition.interface,
                "foundFrom": place.study.found_from,
                "askReason": place.study.ask_reason,
                "marks": list(marks.items()),
                "titles": [(item, hit_title(hits[item])) for item in marks],
                "reasons": list(last_of(trial, Event.Kind.REASON, "item", "text").items()),
                "thumbs": list(last_of(trial, Event.Kind.THUMB, "listing", "value").items()),
                "written": last_of(trial, Event.Kind.WRITE, "trial", "text").get(trial.number, ""),
                "requests": list(requests),
                "awaited": awaited_request(trial, place.now - LONGEST_WAIT_SECONDS),
                "earliestMs": (start + trial.task.min_seconds) * 1000,
                "latestMs": None if limit is None else (start + limit) * 1000,
            },
        }

    def accepts(self, at: float) -> bool:
        trial, now = self.place.trial, self.place.now
        deadline = trial.deadline
        self.ended_at = at
        if deadline is not None and at >= deadline - TIMER_SLACK_SECONDS:
            self.ended_at = deadline
        elif deadline is None or now < deadline:
            self.error = self.unfinished()
        return not self.error

    def unfinished(self) -> str:
        trial = self.place.trial
        condition = trial.condition
        if self.place.now + TIMER_SLACK_SECONDS < (trial.started_at or 0) + trial.task.min_seconds:
            return _("Please spend a little longer on this task.")
        # Nobody is held at a task by a system that has failed.
        if condition.interface in (Interface.SEARCH, Interface.CHAT):
            return ""
        if listings_of(trial).exclude(error="").exists():
            return ""
        if rounds_done(trial) < (
            condition.rounds if condition.interface == Interface.BROWSE else 1
        ):
            return _("Please go through all the rounds first.")
        if condition.interface == Interface.JUDGE and set(hits_of(trial)) - set(marks_of(trial)):
            return _("Please mark every item first.")
        return ""

    def save(self) -> None:
        trial = self.place.trial
        trial.ended_at, trial.timed_out = self.ended_at, self.ended_at == trial.deadline
        trial.save(update_fields=["ended_at", "timed_out"])
        if Ask.KNEW_LISTED in self.place.study.asks and trial.period:
            listed = listed_by_system(trial)
            chance = random.Random(f"{self.place.participant.seed}:{trial.number}")
            sample = chance.sample(listed, min(SAMPLE_SIZE, len(listed)))
            SampledItem.objects.bulk_create(SampledItem(trial=trial, item=key) for key in sample)


def listed_by_system(trial: Trial) -> list[str]:
    lists = list(listings_of(trial).filter(from_system=True).defer("shown"))
    events = Event.objects.filter(participant=trial.participant_id, trial=trial.number)
    came = loaded(
        ((s.trial, s.number, s.page, s.sequence, s.at + s.latency_ms / 1000) for s in lists),
        events.values_list("trial", "listing", "page", "sequence", "kind", "at"),
        {trial.number: trial.ended_at or 0},
    )
    return list(dict.fromkeys(key for shown in compress(lists, came) for key in shown.item_keys))
