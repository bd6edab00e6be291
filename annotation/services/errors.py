from modeling.common.errors import InputError


class ConflictError(InputError):
    """The request is well formed, but the present state does not allow it."""
