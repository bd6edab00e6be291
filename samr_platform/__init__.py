"""SAMR Platform from Python, with no server, database or Django set-up.

    import samr_platform as samr

    samr.rank("reviews.csv", scheme="chi2").to_pandas()
    samr.agreement("votes.csv").mean_bangdiwala_b

docs/researchers/python.md is the guide. This package is also the Django project.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is loaded when it is first used, because every web process imports this package.
_NAMES = {
    "modeling.common.errors": ["InputError"],
    "samr_platform.library.calls": ["Review", "read_reviews"],
    "samr_platform.library.client": ["Client", "ServerError"],
    "samr_platform.library.dishes": ["Items", "Mention", "items", "opinions"],
    "samr_platform.library.evaluations": ["Evaluation", "evaluate", "mixed_datasets"],
    "samr_platform.library.periods": ["changes"],
    "samr_platform.library.rankings": ["Pair", "RankedReview", "Rankings", "pairs", "rank"],
    "samr_platform.library.tables": ["PaperTable", "Table"],
    "samr_platform.library.votes": ["Agreement", "agreement"],
}

if TYPE_CHECKING:
    from modeling.common.errors import InputError as InputError
    from samr_platform.library.calls import Review as Review
    from samr_platform.library.calls import read_reviews as read_reviews
    from samr_platform.library.client import Client as Client
    from samr_platform.library.client import ServerError as ServerError
    from samr_platform.library.dishes import Items as Items
    from samr_platform.library.dishes import Mention as Mention
    from samr_platform.library.dishes import items as items
    from samr_platform.library.dishes import opinions as opinions
    from samr_platform.library.evaluations import Evaluation as Evaluation
    from samr_platform.library.evaluations import evaluate as evaluate
    from samr_platform.library.evaluations import mixed_datasets as mixed_datasets
    from samr_platform.library.periods import changes as changes
    from samr_platform.library.rankings import Pair as Pair
    from samr_platform.library.rankings import RankedReview as RankedReview
    from samr_platform.library.rankings import Rankings as Rankings
    from samr_platform.library.rankings import pairs as pairs
    from samr_platform.library.rankings import rank as rank
    from samr_platform.library.tables import PaperTable as PaperTable
    from samr_platform.library.tables import Table as Table
    from samr_platform.library.votes import Agreement as Agreement
    from samr_platform.library.votes import agreement as agreement
else:
    __all__ = sorted(name for names in _NAMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
