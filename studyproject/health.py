"""The address that a load balancer or a monitor asks."""

from datetime import timedelta

from django.db import DatabaseError
from django.db.models import Max
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from studies.models import Job


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """503 only without the database: participants can carry on while no worker runs."""
    try:
        # Workers renew leases as they work, and run a scheduled job every minute when idle.
        touched = Job.objects.filter(attempts__gt=0).aggregate(at=Max("expires_at"))["at"]
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    working = touched is not None and timezone.now() - touched < timedelta(minutes=3)
    return JsonResponse({"database": True, "worker": working})
