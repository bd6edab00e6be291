"""Schemathesis against a loopback server. The suite leaves it out, so run: make fuzz"""

import json
import os
import subprocess
import sys
from pathlib import Path

from annotation.services.accounts.access import admin_user, issue_token
from tests.support.planted import plant


def test_no_request_gives_a_server_error(transactional_db, live_server, tmp_path):
    environment = os.environ | {
        "PLANTED_KEYS": json.dumps(plant().keys),
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing_hooks.py")),
    }
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/schema/"),
        f"--header=Authorization: Bearer {issue_token(admin_user(), name='Fuzzing')}",
        f"--seed={os.environ.get('FUZZ_SEED', 1)}",
        f"--max-examples={os.environ.get('FUZZ_EXAMPLES', 4)}",
        f"--phases={os.environ.get('FUZZ_PHASES', 'fuzzing')}",
        *("--checks=not_a_server_error", "--no-shrink", "--max-redirects=0", "--warnings=off"),
        *("--suppress-health-check=all", "--request-timeout=120", "--no-color"),
    ]
    # Deleting comes last, so that the rest have objects to work on.
    runs = [
        subprocess.run([*command, methods], env=environment, cwd=tmp_path)
        for methods in ("--exclude-method=DELETE", "--include-method=DELETE")
    ]

    assert [run.returncode for run in runs] == [0, 0]
