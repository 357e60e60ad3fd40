"""A study's workspace, at /admin/workspace/<pk>/. Views are wrapped in `workspace_view`."""

from django.urls import path

from evaluation.admin import overview

app_name = "workspace"
urlpatterns = [
    path("", overview.overview, name="overview"),
]
