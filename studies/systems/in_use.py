"""Which launched studies depend on a system or a collection, which then may not change."""

from django.db.models import Q, QuerySet

from studies.models import Collection, Study, System


def launched_with_system(row: System) -> QuerySet[Study]:
    using = Q(conditions__system__in=row.with_wrappers())
    return Study.objects.filter(using, revision__gt=0).distinct()


def launched_with_collection(collection: Collection) -> QuerySet[Study]:
    systems = {pk for row in collection.systems.all() for pk in row.with_wrappers()}
    using = Q(collection=collection) | Q(conditions__system__in=systems)
    return Study.objects.filter(using, revision__gt=0).distinct()
