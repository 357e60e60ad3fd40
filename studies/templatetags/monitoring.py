"""Template filters for the tabs that watch a study."""

from django import template

register = template.Library()


@register.filter
def minutes(seconds: float | None) -> str:
    """As minutes and seconds, such as 2:05."""
    return "–" if seconds is None else "{}:{:02}".format(*divmod(round(seconds), 60))
