"""Every kind of system, by the name that rows and protocol files use."""

from django.utils.module_loading import import_string

from studies.systems.kind import Kind
from studies.systems.protocol import SystemFailure

KINDS = {
    "search": "studies.systems.search.KIND",
    "fixed": "studies.systems.fixed.KIND",
    "pool": "studies.systems.pool.KIND",
    "worsened": "studies.systems.worsened.KIND",
    "delayed": "studies.systems.delayed.KIND",
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise SystemFailure(f'There is no kind "{name}". The kinds are {", ".join(KINDS)}.')
    return import_string(KINDS[name])
