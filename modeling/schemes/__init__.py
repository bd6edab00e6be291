"""The registry of ranking schemes. A scheme listed here appears in every interface."""

from collections.abc import Iterable, Mapping

from modeling.common.errors import InputError
from modeling.schemes import chi2, outlier, samr_v, samr_vt, shuffle, surprise, tfidf, yates
from modeling.schemes.base import AnyScheme, Scheme
from modeling.schemes.learned.names import learned_name

SCHEMES: Mapping[str, Scheme] = {
    module.SCHEME.name: module.SCHEME
    for module in (surprise, outlier, samr_vt, samr_v, chi2, yates, tfidf, shuffle)
}
DEFAULT_SCHEME = "surprise"
# It looks for misfiled reviews, which few runs are after, so they include it only on request.
ON_REQUEST = ("outlier",)


def schemes_named(names: Iterable[str], known: Mapping[str, AnyScheme]) -> list[AnyScheme]:
    wanted = list(dict.fromkeys(names))
    if not wanted:
        raise InputError("Choose at least one scheme.")
    for name in wanted:
        if name not in known:
            raise InputError(f"There is no scheme '{name}'. Choose from {', '.join(known)}.")
    return [known[name] for name in wanted]


def label_of(name: str) -> str:
    """An outside ranker goes by the name that it was given."""
    known = SCHEMES.get(name) or learned_name(name)
    return known.label if known else name
