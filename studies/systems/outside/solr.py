"""A core or collection in Apache Solr."""

import re
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from studies.formats.text import storable
from studies.models import Collection
from studies.systems.kind import Abilities, Kind, Parts
from studies.systems.outside import forms, results
from studies.systems.outside.calls import Service
from studies.systems.outside.engine_fields import FACET_VALUES, SENDS, EngineFields, query_words
from studies.systems.protocol import Request, Response

SYNTAX = re.compile(r'[-+&|!(){}\[\]^"~*?:\\/]')
OPERATORS = {"AND", "OR", "NOT"}
# With these, no word can name a field, another parser or another parameter.
FIXED = {
    "defType": "edismax",
    "uf": "-*",
    "lowercaseOperators": "false",
    "expandMacros": "false",
    "wt": "json",
    "json.nl": "flat",
    "omitHeader": "false",
    "echoParams": "none",
}
SET_FOR_EACH_REQUEST = {"q", "qf", "fl", "start", "rows"}


def escaped(text: str) -> str:
    return SYNTAX.sub(r"\\\g<0>", storable(text))


@dataclass(frozen=True)
class Solr:
    service: Service
    url: str
    fields: EngineFields
    parameters: dict[str, list[str]]
    collection: Collection | None
    slow = True

    def respond(self, request: Request) -> Response:
        if not query_words(request):
            return Response(total=0)
        found = self.service.ask(
            self.url, lambda reply: self._read(reply, request), data=self._form(request)
        )
        return results.completed(results.distinct(found), request, self.collection)

    def _form(self, request: Request) -> dict[str, Any]:
        words = [word.lower() if word in OPERATORS else word for word in query_words(request)]
        tags = {c: f"f{n}" for n, c in enumerate([*request.facets, *request.filters])}
        filters = [
            f"{{!lucene tag={tags[column]}}}{escaped(self.fields.behind(column))}:"
            + "({})".format(" OR ".join(f'"{escaped(value)}"' for value in values))
            for column, values in request.filters.items()
        ]
        form: dict[str, Any] = {
            "q": escaped(" ".join(words)),
            "qf": " ".join(self.fields.searched),
            "fl": ",".join([*self.fields.wanted, "score"]),
            "start": request.offset,
            "rows": request.limit,
            "fq": self.parameters.get("fq", []) + filters,
        }
        if request.facets:
            # Counted without the column's own filter, so that a second value can be ticked.
            counted = [f"{{!ex={tags[c]}}}{self.fields.behind(c)}" for c in request.facets]
            form |= {"facet": "true", "facet.field": counted}
            form |= {"facet.mincount": 1, "facet.limit": FACET_VALUES}
        if request.sort:
            form["sort"] = "{} {},score desc".format(*self.fields.order(request))
        if field := self.fields.highlighted(request):
            form |= {"hl": "true", "hl.fl": field, "hl.method": "unified", "hl.snippets": 5}
            form |= {"hl.tag.pre": results.MARK_START, "hl.tag.post": results.MARK_END}
        return self.parameters | FIXED | form

    def _read(self, reply: dict[str, Any], request: Request) -> Response:
        found, highlights = reply["response"], reply.get("highlighting", {})
        hits = []
        for document in found["docs"]:
            key = str(document.get(self.fields.roles["id"]))
            hits.append(
                self.fields.hit(document, document.get("score"), highlights.get(key), request)
            )
        facets, counted = {}, reply.get("facet_counts", {}).get("facet_fields", {})
        for column in request.facets:
            flat = counted.get(self.fields.behind(column), [])
            facets[column] = results.facet_from(zip(flat[::2], flat[1::2], strict=True))
        total = results.total_from(found["numFound"]) if found.get("numFoundExact", True) else None
        response, header = Response(hits, total, facets), reply.get("responseHeader", {})
        if header.get("partialResults"):
            cause = header.get("partialResultsDetails") or _("a limit was met, or a shard is down.")
            return results.partial(response, str(cause))
        return response


def check_parameters(text: str) -> None:
    names = [name for name, _value in forms.pairs(text)]
    forms.refuse_keys(names)
    for name in names:
        if name in FIXED or name in SET_FOR_EACH_REQUEST:
            raise ValidationError(_("SeekLab sets “%s” itself. Take it out.") % name)


class SolrForm(forms.ServiceForm, forms.EngineForm):
    address = forms.address_field(
        _("Of the core or collection, such as http://localhost:8983/solr/books.")
    )
    handler = forms.name_field(_("Handler"), "select", _("The request handler."), required=True)
    id_field = forms.name_field(_("Id"), "id", _("The field that names an item."), required=True)
    parameters = forms.TextArea(
        label=_("More parameters"),
        validators=[check_parameters],
        help_text=_("Optional, one a line, such as mm = 75% or pf = title."),
    )


def make(parts: Parts) -> Solr:
    given = parts.settings
    parameters: dict[str, list[str]] = {}
    for name, value in forms.pairs(given["parameters"]):
        parameters.setdefault(name, []).append(value)
    url = forms.endpoint(given["address"], f"/{given['handler']}")
    return Solr(Service.of(parts), url, EngineFields.of(given), parameters, parts.row.collection)


KIND = Kind(
    label=_("Solr"),
    summary=_("A core or collection on your own server, with its facets and sorting."),
    form=SolrForm,
    make=make,
    describe=lambda row, settings: (
        _("an Apache Solr index, searched by the extended DisMax parser on %(searched)s") % settings
    ),
    abilities=Abilities(queries=True, sends=SENDS),
    collection="optional",
    secret=forms.KEY_HELP,
    secret_goes_to=forms.key_destination,
)
