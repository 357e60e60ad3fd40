"""A study's workspace, at /admin/workspace/<pk>/. Views are wrapped in `workspace_view`."""

from django.urls import path

from evaluation.admin import overview, simulate
from studies.admin import identities, monitor, participants, recruit

app_name = "workspace"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("simulate/", simulate.simulate, name="simulate"),
    path("recruit/", recruit.recruit, name="recruit"),
    path("recruit/links/", identities.links, name="links"),
    path("recruit/links/<int:link>/", identities.change_link, name="change_link"),
    path("recruit/payments/", identities.payments, name="payments"),
    path("monitor/", monitor.monitor, name="monitor"),
    path("participants/", participants.participants, name="participants"),
    path("participants/<int:person>/", participants.participant, name="participant"),
    path("participants/<int:person>/exclude/", participants.exclude_person, name="exclude"),
    path("participants/<int:person>/reinstate/", participants.reinstate_person, name="reinstate"),
    path("participants/<int:person>/withdraw/", participants.withdraw_person, name="withdraw"),
]
