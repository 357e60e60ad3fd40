"""Marks text for translation in packages that must not import Django."""


def gettext_noop(message: str) -> str:
    """Return the text as it is. `makemessages` collects it, and pages translate it when shown."""
    return message
