"""The address that a load balancer or a monitor asks."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Max
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from studies.models import Job

LEAST_ROOM = 200 * 2**20


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """503 only without the database: participants can carry on while no worker runs."""
    try:
        # Workers renew leases as they work, and run a scheduled job every minute when idle.
        touched = Job.objects.filter(attempts__gt=0).aggregate(at=Max("expires_at"))["at"]
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    working = touched is not None and timezone.now() - touched < timedelta(minutes=3)
    room = shutil.disk_usage(settings.DATA).free > LEAST_ROOM
    return JsonResponse({"database": True, "worker": working, "disk": room})
