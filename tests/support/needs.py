import os

import pytest


def missing(reason):
    """Skip a test whose browser, server or model is absent. CI must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
