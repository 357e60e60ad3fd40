"""The record that someone compared the conditions before recruiting had ended."""

from django.db import models

from evaluation.models.analysis import Analysis
from studies.models import Study


class Look(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, "looks")
    # The one analysis that it uncovers. The record outlives it.
    analysis = models.OneToOneField(Analysis, models.SET_NULL, null=True, related_name="look")
    # A user name, or empty for the command line.
    by = models.CharField(max_length=150, blank=True)
    # How many had enrolled by then.
    participants = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
