"""Field options shared by several models."""

import secrets
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator

from modeling.common.settings import HELP, LIMITS


def setting(owner: type, name: str) -> dict[str, Any]:
    """A modeling setting's default, limits and help, from which forms and the API take theirs."""
    low, high = LIMITS[name]
    validators = [MinValueValidator(low), MaxValueValidator(high)]
    return {"default": getattr(owner, name), "validators": validators, "help_text": HELP[name]}


def new_token() -> str:
    return secrets.token_hex(16)


def new_seed() -> int:
    return secrets.randbits(31)
