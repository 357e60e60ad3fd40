"""A configured test system. `studies.systems` turns the row into something that answers."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from studies.models.collection import Collection
from studies.models.ownership import Owned


class System(Owned):
    name = models.CharField(
        _("name"), max_length=100, unique=True, help_text=_("Participants never see this name.")
    )
    kind = models.CharField(_("kind"), max_length=30)
    collection = models.ForeignKey(
        Collection, models.PROTECT, "systems", null=True, blank=True, verbose_name=_("collection")
    )
    base = models.ForeignKey("self", models.PROTECT, "+", null=True, blank=True)
    other = models.ForeignKey("self", models.PROTECT, "+", null=True, blank=True)
    settings = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name = _("system")
        verbose_name_plural = _("systems")

    def __str__(self) -> str:
        return self.name


class AllowedHost(models.Model):
    """Where systems may be called, and where participants' browsers may fetch items' images."""

    origin = models.CharField(_("address"), max_length=300, unique=True)

    def __str__(self) -> str:
        return self.origin
