"""Loaded by Schemathesis. Points most requests at real objects, so that they get past the 404."""

import json
import os
import random

import schemathesis

KEYS = json.loads(os.environ["PLANTED_KEYS"])
REFERENCES = {"dataset": "datasets", "run": "runs", "study": "studies"}
chance = random.Random(0)


@schemathesis.hook
def before_call(context, case, **options):
    if chance.random() < 0.25:
        return
    if "id" in (case.path_parameters or {}):
        case.path_parameters["id"] = chance.choice(KEYS[case.path.split("/")[3]])
    for given in (case.query, case.body):
        if isinstance(given, dict):
            given.update(
                {name: KEYS[kind][0] for name, kind in REFERENCES.items() if name in given}
            )
    if isinstance(case.body, dict) and "schemes" in case.body and chance.random() < 0.7:
        case.body["schemes"] = ["opinion"] if "item-runs" in case.path else ["samr-vt", "chi2"]
