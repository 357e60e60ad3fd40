"""What OpenSearch and Solr share: documents of named fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from django.utils.translation import gettext as _

from studies.formats.text import storable
from studies.systems.outside.forms import FIELD_NAME, pairs
from studies.systems.outside.results import hit_from, marked_words
from studies.systems.protocol import Hit, Request, SystemFailure

# Each word is a clause for each field, and both engines refuse more than 1,024 by default.
MOST_WORDS = 200
FACET_VALUES = 20
SENDS = ("text", "filters", "sort")


def query_words(request: Request) -> list[str]:
    return storable(request.text).split()[:MOST_WORDS]


@dataclass(frozen=True)
class EngineFields:
    searched: list[str]
    # The field for each of id, title, text, image and url that has one.
    roles: dict[str, str]
    details: dict[str, str]
    columns: dict[str, str]

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        roles = {r: settings[f"{r}_field"] for r in ("id", "title", "text", "image", "url")}
        details = dict(pairs(settings["details"]))
        return cls(
            settings["searched"].replace(",", " ").split(),
            {role: field for role, field in roles.items() if field},
            details,
            details | dict(pairs(settings["columns"])),
        )

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys([*self.roles.values(), *self.details.values()]))

    def highlighted(self, request: Request) -> str:
        return self.roles.get("text", "") if request.snippet_length else ""

    def behind(self, column: str) -> str:
        """The field that a facet or a sort uses."""
        field = self.columns.get(column, column)
        if not re.fullmatch(FIELD_NAME, field):
            problem = _("“%s” is not a field. Give its field under “Facets and sorting”.")
            raise SystemFailure(problem % column)
        return field

    def order(self, request: Request) -> tuple[str, str]:
        direction = "desc" if request.sort.startswith("-") else "asc"
        return self.behind(request.sort.removeprefix("-")), direction

    def hit(
        self, document: Mapping[str, Any], score: Any, highlights: Any, request: Request
    ) -> Hit:
        return hit_from(
            {role: document.get(field) for role, field in self.roles.items()} | {"score": score},
            {label: document.get(field) for label, field in self.details.items()},
            marked_words(highlights or {}) or request.text,
            request.snippet_length,
        )
