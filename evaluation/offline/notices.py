"""What a reader should know before trusting the numbers."""

from studies.translatable import gettext_noop as _


class Notice(UserWarning):
    """A page shows `gettext(notice.template) % notice.values`."""

    def __init__(self, template: str, values: dict[str, object]) -> None:
        super().__init__(template, values)
        self.template, self.values = template, values

    def __str__(self) -> str:
        return self.template % self.values


MISSING_QUERIES = _(
    "%(run)s lacks %(count)s of the %(total)s judged queries (%(examples)s). "
    "They count as empty lists, which score 0 on AP, nDCG and their like, but not on every "
    "measure: see the values for each query. Rating errors leave them out."
)
UNJUDGED_QUERIES = _(
    "%(run)s: %(count)s of its %(total)s queries have no judgements (%(examples)s), "
    "and are left out."
)
MISNUMBERED = _(
    "%(run)s shares only %(count)s queries with the judgements, and each has queries that the "
    "other lacks. Check that they number their queries in the same way: if not, even the shared "
    "ids pair the wrong queries."
)
NOTHING_JUDGED = _(
    "%(run)s: none of its results has a judgement. Check that both spell ids in the same way: "
    "the run has %(example)s and the judgements have %(judged)s."
)
NOTHING_RELEVANT = _(
    "%(measure)s: no judgement has a grade of %(grade)s or more, so nothing is relevant."
)
UNPREDICTED = _(
    "%(run)s has no prediction for %(count)s of the %(total)s rated pairs. "
    "Its rating errors leave them out."
)
UNDEFINED = _(
    "%(run)s: %(measure)s is undefined for %(count)s of %(total)s queries (%(reason)s), "
    "which its mean leaves out."
)
LEAKED_PAIRS = _(
    "Leakage: %(count)s of the %(total)s test pairs of user and item are also in the training data."
)
LEAKED_FUTURE = _(
    "Leakage: %(count)s training interactions are later than the first test interaction, so a "
    "model can learn from the future. A split by time avoids this."
)
COLD_USERS = _("%(count)s of the %(total)s test users have no training data.")
SPLIT_BY_TIME = _(
    "The interactions were split at one moment: %(training)s earlier ones for training and "
    "%(test)s later ones for testing, after dropping %(dropped)s repeats."
)
SPLIT_BY_USER = _(
    "Each user's latest interactions (or, with no times, random ones) were held out: %(training)s "
    "for training and %(test)s for testing, after dropping %(dropped)s repeats."
)
