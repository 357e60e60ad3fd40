"""Wires offline evaluations, probes and pooling to Celery."""

from typing import Any

from celery import shared_task
from django.utils import translation

from evaluation.bench.starting import queue_evaluation
from evaluation.models import Judging, OfflineEvaluation
from studies.jobs.runner import JobTask
from studies.models import System


@shared_task(base=JobTask)
def evaluate(pk: int, attempt: int, language: str) -> None:
    from evaluation.bench.scoring import run_evaluation

    with translation.override(language):
        for evaluation in OfflineEvaluation.objects.filter(pk=pk, attempt=attempt, files={}):
            run_evaluation(evaluation)


@shared_task(base=JobTask)
def evaluate_again(study_id: int, language: str) -> None:
    """After an assessor has withdrawn, whose marks the stored reports rest on."""
    using = OfflineEvaluation.objects.filter(data_sets__judging__study=study_id).distinct()
    with translation.override(language):
        for evaluation in using:
            queue_evaluation(evaluation, evaluation.owner)


@shared_task(base=JobTask)
def probe(pk: int, language: str, **plan: Any) -> None:
    from evaluation.bench.probing import store_probe

    with translation.override(language):
        for row in System.objects.filter(pk=pk):
            store_probe(row, **plan)


@shared_task(base=JobTask)
def pool(pk: int, language: str, **plan: Any) -> None:
    from evaluation.bench.pooling import fill_pool

    with translation.override(language):
        for judging in Judging.objects.filter(pk=pk, runs={}):
            fill_pool(judging, **plan)
