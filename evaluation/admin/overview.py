"""A study's Overview: what is left to do, and its life cycle."""

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from studies.admin.workspace import workspace_view
from studies.models import Study


@workspace_view("overview")
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return TemplateResponse(request, "admin/workspace/base.html")
