from celery import shared_task

from evaluation.rehearsal import rehearse
from studies.jobs.runner import JobTask


@shared_task(base=JobTask)
def rehearse_study(study_id: int, participants: int, owner_id: int) -> None:
    rehearse(study_id, participants, owner_id)
