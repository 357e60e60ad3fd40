"""The researcher's screens that need measures or statistics, one module each."""

from evaluation.admin import (
    experiments,  # noqa: F401
    judging,  # noqa: F401
    new_study,  # noqa: F401
    offline,  # noqa: F401
)
