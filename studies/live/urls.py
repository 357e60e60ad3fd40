from django.urls import path

from studies.live import views

app_name = "live"
urlpatterns = [
    path("api/assign", views.server_assign, name="server_assign"),
    path("api/events", views.server_record, name="server_record"),
    path("api/interleave", views.interleave, name="interleave"),
    path("api/erase", views.erase, name="erase"),
    path("<slug:key>/assign", views.page_assign, name="page_assign"),
    path("<slug:key>/events", views.page_record, name="page_record"),
]
