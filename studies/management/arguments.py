"""What the commands' arguments name."""

from studies.errors import InputError
from studies.models import Study


def study_named(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    slugs = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True))
    advice = f"The studies are: {slugs}." if slugs else "Check SEEKLAB_DATA, or import a study."
    raise InputError(f"There is no study “{slug}”. {advice}")
