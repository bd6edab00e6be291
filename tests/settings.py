"""The product's settings, in a throwaway workspace and on a database file."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="samr-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "SAMR_DEMO", "SAMR_ADDRESS"):
    os.environ.pop(_name, None)
os.environ["SAMR_HOME"] = _home
os.environ["SAMR_CACHE_DIR"] = f"{_home}/cache"

from samr_platform.settings import *  # noqa: E402, F403
from samr_platform.settings import DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
