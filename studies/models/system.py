"""A configured test system. `studies.systems` turns the row into something that answers."""

from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models import Q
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
    # The key of an outside service. It is never shown, exported or logged.
    secret = models.TextField(blank=True, editable=False)
    # What its job built, such as a trained model: a name in the file storage.
    built = models.CharField(max_length=200, blank=True, editable=False)
    # Processes keep a loaded system for as long as this stays the same.
    version = models.UUIDField(default=uuid4, editable=False)

    collection_id: int | None
    base_id: int | None
    other_id: int | None

    class Meta:
        verbose_name = _("system")
        verbose_name_plural = _("systems")

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        super().save(**options)
        self.renew()

    def renew(self) -> None:
        """Make every process load this system again, and those that wrap it."""
        self.version = uuid4()
        System.objects.filter(pk__in=self.with_wrappers()).update(version=self.version)

    def with_wrappers(self) -> set[int]:
        """The ids of this system and of all that wrap it, at any depth."""
        found, outer = set(), {self.pk}
        while outer:
            found |= outer
            wrappers = System.objects.filter(Q(base__in=outer) | Q(other__in=outer))
            outer = set(wrappers.values_list("pk", flat=True)) - found
        return found

    @property
    def subject(self) -> str:
        """What its jobs are filed under."""
        return f"system:{self.pk}"


class AllowedHost(models.Model):
    """Where systems may be called, and where participants' browsers may fetch items' images."""

    origin = models.CharField(_("address"), max_length=300, unique=True)

    def __str__(self) -> str:
        return self.origin
