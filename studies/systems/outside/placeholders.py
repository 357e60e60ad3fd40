"""Filling a researcher's templates, so that no value can change what surrounds it."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def placeholders_in(template: str) -> list[str]:
    return PLACEHOLDER.findall(template)


def check_placeholders(template: str, known: Collection[str]) -> None:
    for name in placeholders_in(template):
        if name not in known:
            words = {"name": name, "known": ", ".join(f"{{{entry}}}" for entry in known)}
            raise ValidationError(_("{%(name)s} is unknown. You can use: %(known)s.") % words)


def filled_address(template: str, values: Mapping[str, Any]) -> str:
    def escaped(match: re.Match[str]) -> str:
        text = _as_text(values[match[1]])
        in_path = "?" not in template[: match.start()]
        # In a path, dots alone would name another folder.
        return quote(text + " " * (in_path and not text.strip(".")), safe="")

    return PLACEHOLDER.sub(escaped, template)


def filled_json(template: Any, values: Mapping[str, Any]) -> Any:
    """The template is parsed already. A text that is one placeholder takes the value's type."""
    if isinstance(template, dict):
        return {name: filled_json(entry, values) for name, entry in template.items()}
    if isinstance(template, list):
        return [filled_json(entry, values) for entry in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return PLACEHOLDER.sub(lambda match: _as_text(values[match[1]]), template)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return json.dumps(value) if isinstance(value, dict) else str(value)
