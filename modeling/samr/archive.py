"""A fitted model as a NumPy .npz file, which loads without pickle."""

import io
from typing import Any

import numpy as np

from modeling.samr.model import SamrModel
from modeling.text.corpus import ANONYMOUS, Corpus

FORMAT_VERSION = 1


def to_npz(model: SamrModel, corpus: Corpus) -> bytes:
    reviews = corpus.reviews
    users = dict(zip(corpus.user.tolist(), (review.user_id for review in reviews), strict=True))
    users.pop(ANONYMOUS, None)
    labels = {
        "vocabulary": corpus.vocabulary,
        "venue_ids": list(dict.fromkeys(review.venue_id for review in reviews)),
        "user_ids": [users[number] for number in range(len(users))],
    }
    arrays: dict[str, Any] = vars(model) | {"eta_user": model.eta_user}
    arrays.update((name, np.array(names, np.str_)) for name, names in labels.items())
    del arrays["eta_user_rows"], arrays["row_of_user"]
    del arrays["topic"]  # it is exported with each ranked review
    buffer = io.BytesIO()
    np.savez_compressed(buffer, format_version=FORMAT_VERSION, **arrays)
    return buffer.getvalue()
