"""The one error that reaches users as a message, never as a traceback."""


class InputError(Exception):
    """Bad input. The message names the place, the cause and the way out."""
