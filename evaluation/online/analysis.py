"""Analysing an experiment from its log, a range of visitors at a time."""

import io
import math
import secrets
from collections.abc import Iterator

import pandas as pd
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from evaluation.online.findings import counted, find
from evaluation.online.plan import Plan
from evaluation.online.totals import EVENT_COLUMNS, visitor_totals
from studies.jobs.runner import report_progress
from studies.models import Experiment, ExperimentAnalysis, VisitorEvent
from studies.writing import writing

CHUNK_EVENTS = 150_000


def plan_of(experiment: Experiment) -> Plan:
    return Plan(
        weights=experiment.weights,
        planned_visitors=experiment.planned_visitors,
        primary=experiment.primary_measures,
        guard_rails=experiment.guard_rails,
        interleaves=experiment.interleaves,
        window_seconds=experiment.window_hours * 3600,
        conversions=[name.casefold() for name in experiment.conversions],
        periods=[(start, end or math.inf) for start, end in experiment.periods],
        survey=experiment.survey,
        survey_share=experiment.survey_share / 100,
    )


def analyse(experiment: Experiment) -> None:
    as_of, plan = timezone.now(), plan_of(experiment)
    # Stopping closes every window: nothing later is used, so no value can change.
    now = math.inf if experiment.stopped_at else as_of.timestamp()
    recorded = max(experiment.visitors.count(), 1)
    parts, visitors, events = [], 0, 0
    for names, log in _chunks(experiment):
        part = visitor_totals(log, plan)
        parts.append(part.astype({"arm": "int16"}).assign(pseudonym=names.reindex(part.index)))
        visitors, events = visitors + len(names), events + len(log)
        report_progress(min(visitors / recorded, 1))
    totals = pd.concat(parts).sort_values(["exposed_at", "pseudonym"], ignore_index=True)
    del parts
    findings = find(totals, plan, now, plan.measures)
    findings |= {"events": events, "unexposed": visitors - len(totals)}
    content = io.BytesIO()
    counted(totals, plan, now).to_parquet(content, index=False)
    name = default_storage.save(f"experiments/{secrets.token_hex(8)}.parquet", File(content))
    with writing():
        exists = Experiment.objects.select_for_update().filter(pk=experiment.pk).first()
        stored = ExperimentAnalysis.objects.filter(experiment=experiment).first()
        unused = name
        if exists and (stored is None or stored.as_of <= as_of):
            unused = stored.totals.name if stored else ""
            ExperimentAnalysis.objects.update_or_create(
                experiment=experiment,
                defaults={"as_of": as_of, "findings": findings, "totals": name},
            )
    if unused:
        default_storage.delete(unused)


def _chunks(experiment: Experiment) -> Iterator[tuple[pd.Series, pd.DataFrame]]:
    """Visitors' pseudonyms by id, with all their events. There is always at least one chunk."""
    last, size = 0, 500
    while True:
        remaining = experiment.visitors.filter(pk__gt=last).order_by("pk")
        names = dict(remaining.values_list("pk", "pseudonym")[:size])
        end = max(names, default=last)
        visitors = remaining.filter(pk__lte=end)
        # By key, a hash of the content, so that events at the same instant have one order.
        rows = VisitorEvent.objects.filter(visitor__in=visitors).order_by("visitor_id", "key")
        with connection.cursor() as cursor:
            cursor.execute(*rows.values_list(*EVENT_COLUMNS).query.sql_with_params())
            log = pd.DataFrame(cursor.fetchall(), columns=list(EVENT_COLUMNS), dtype=object)
        log = log.astype(EVENT_COLUMNS)
        # On PostgreSQL a visitor in this range may have been committed between the two queries.
        yield pd.Series(names, dtype="str"), log[log["visitor"].isin(names)]
        if len(names) < size:
            return
        last, size = end, max(1, min(4 * size, size * CHUNK_EVENTS // max(len(log), 1)))
