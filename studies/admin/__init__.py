"""The researcher's screens, one module each."""

from studies.admin import (  # noqa: F401
    collections,
    hosts,
    jobs,
    questionnaires,
    researchers,
    systems,
)
