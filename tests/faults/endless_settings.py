"""Gives workers a job that never ends."""

from studyproject.settings import *  # noqa: F403

CELERY_IMPORTS = ["tests.faults.endless_tasks"]
