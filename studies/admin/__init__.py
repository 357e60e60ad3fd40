"""The researcher's screens, one module each."""

from studies.admin import jobs  # noqa: F401
