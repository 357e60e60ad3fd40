"""Jobs: their progress, the cause of a failure, and running one again."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from studies.admin.access import StaffAdmin
from studies.jobs.queue import run_again
from studies.models import Job


@admin.register(Job)
class JobAdmin(StaffAdmin):
    list_display = ["__str__", "state", "done", "error", "created_at"]
    list_filter = ["state"]
    fields = ["title", "state", "done", "message", "error", "attempts", "created_at", "finished_at"]
    actions = ["run_failed_again"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        jobs = Job.objects.exclude(subject="schedule", state=Job.State.DONE)
        user: Any = request.user
        return jobs if user.is_superuser else jobs.filter(owner=user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("progress"))
    def done(self, job: Job) -> str:
        return f"{job.progress:.0%}"

    @admin.action(description=_("Run the failed ones again"))
    def run_failed_again(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        run_again(jobs)
