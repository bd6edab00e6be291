"""The product's settings, in a throwaway workspace, on a database file or on real servers."""

import atexit
import os
import shutil
import sys
import tempfile

from tests.support.product import free_port
from tests.support.servers import ON_SERVERS

_home = tempfile.mkdtemp(prefix="samr-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in list(os.environ):
    if _name.startswith(("SAMR_", "EMAIL_")):
        del os.environ[_name]
os.environ["SAMR_HOME"] = _home
os.environ["SAMR_CACHE_DIR"] = f"{_home}/cache"
os.environ["SAMR_WEB_PROCESSES"] = "1"  # the tests of several ask for them
# Tests keep every core busy, so threads that spin while they wait only take time from them.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}
# Or each process that a test starts would compile the project again.
os.environ["PYTHONDONTWRITEBYTECODE"], sys.dont_write_bytecode = "", False
# tests/engines.py starts the servers.
os.environ["DATABASE_URL"] = "postgres://samr@127.0.0.1:1/postgres" if ON_SERVERS else ""
os.environ["REDIS_URL"] = f"redis://127.0.0.1:{free_port()}/0" if ON_SERVERS else ""

from samr_platform.settings import *  # noqa: E402, F403
from samr_platform.settings import DATABASES  # noqa: E402

del os.environ["DATABASE_URL"], os.environ["REDIS_URL"]  # processes that tests start get their own
if not ON_SERVERS:
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each new test client would list all the static files
