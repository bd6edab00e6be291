"""Errors whose messages are written for the user."""


class InputError(ValueError):
    """A file, setting or request cannot be used. The message names the cause."""


class SchemeUnavailableError(InputError):
    """A scheme cannot rank this corpus."""
