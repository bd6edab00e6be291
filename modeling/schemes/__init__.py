"""The registry of ranking schemes. A scheme listed here appears in every interface."""

from collections.abc import Mapping

from modeling.errors import InputError
from modeling.schemes import chi2, samr_v, samr_vt, shuffle, tfidf, yates
from modeling.schemes.base import Scheme

SCHEMES: Mapping[str, Scheme] = {
    module.SCHEME.name: module.SCHEME for module in (samr_vt, samr_v, chi2, yates, tfidf, shuffle)
}
DEFAULT_SCHEME = "samr-vt"


def scheme_named(name: str) -> Scheme:
    if name not in SCHEMES:
        raise InputError(f"There is no scheme '{name}'. Choose from {', '.join(SCHEMES)}.")
    return SCHEMES[name]
