"""Translation for packages that must not import Django."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def gettext_noop(message: str) -> str:
    """Return the text as it is. `makemessages` collects it, and pages translate it when shown."""
    return message


def gettext(message: str) -> str:
    """The text in the reader's language where Django runs, and as it is elsewhere."""
    return _translate(message)


def translate_with(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate
