"""Template filters for researchers' text and for items."""

from functools import lru_cache
from html import unescape
from typing import Any

from django import template
from django.utils.html import strip_tags
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# With raw HTML off, markdown-it escapes all text and refuses script addresses.
_markdown = MarkdownIt("js-default", {"breaks": True})
MOST_DETAILS = 4


def _link_in_new_tab(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return renderer.renderToken(tokens, index, options, env)


_markdown.add_render_rule("link_open", _link_in_new_tab)


@register.filter
@lru_cache(maxsize=512)
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def unmarked(text: str) -> str:
    """Markdown as plain text."""
    return unescape(strip_tags(markdown(text))).strip()


@register.filter
def hit_title(hit: dict[str, Any]) -> str:
    """Captions and passages have no title, so their first words stand in."""
    words = "".join(text for text, _ in hit.get("snippet", [])) or hit.get("text", "")
    return hit.get("title") or (words if len(words) <= 80 else words[:79] + "…") or hit["item"]


@register.filter
def hit_details(hit: dict[str, Any]) -> str:
    """The line under a title, such as author, year and subjects."""
    values = list(hit.get("fields", {}).values())[:MOST_DETAILS]
    return " · ".join(", ".join(value) for value in values if value)
