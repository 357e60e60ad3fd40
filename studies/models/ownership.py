"""Who may see and change a study, a collection, a system or an experiment."""

from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _


class OwnedQuerySet(models.QuerySet):
    def visible_to(self, user: Any) -> Self:
        return self._shared_with(user, Q(owner=user) | Q(editors=user) | Q(analysts=user))

    def editable_by(self, user: Any) -> Self:
        return self._shared_with(user, Q(owner=user) | Q(editors=user))

    def _shared_with(self, user: Any, roles: Q) -> Self:
        if user.is_superuser:
            return self
        return self.filter(pk__in=self.model._default_manager.filter(roles).values("pk"))


class Owned(models.Model):
    """What the command line creates has no owner, so only administrators see it at first."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("owner"),
        help_text=_("The owner chooses the teammates, and alone may delete this."),
    )
    editors = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="+",
        verbose_name=_("editors"),
        help_text=_("Teammates who may change this."),
    )
    analysts = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="+",
        verbose_name=_("analysts"),
        help_text=_("Teammates who may read this and analyse its data, but not change it."),
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        abstract = True
