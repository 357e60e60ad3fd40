"""The codebook for open answers, and what coders made of each answer."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from studies.models import Answer, Study


class Code(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, "codes", db_index=False)
    name = models.CharField(_("code"), max_length=60)
    description = models.CharField(_("when it applies"), max_length=500, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("code")
        verbose_name_plural = _("codes")
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_code")]

    def __str__(self) -> str:
        return self.name


class Coding(models.Model):
    """One coder's reading of one answer. With no codes, it says that none applies."""

    answer = models.ForeignKey(Answer, models.CASCADE, "codings", db_index=False)
    # Null for the decision that settles a disagreement. Agreement is computed without it.
    coder = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True)
    codes = models.ManyToManyField(Code, "codings")
    # The answer is quoted in the report.
    starred = models.BooleanField(default=False)
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["answer", "coder"], name="one_coding"),
            models.UniqueConstraint(fields=["answer"], condition=Q(coder=None), name="one_ruling"),
        ]
