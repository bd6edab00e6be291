"""Digests from a real worker to a real mail server."""

import os
import signal

from tests.support.mail_server import mail_server
from tests.support.product import eventually
from tests.support.samples import csv_bytes
from tests.support.venues import ROACH, ROUTINE

VENUES = "a", "b", "c"


def test_a_worker_that_is_killed_while_sending_sends_nothing_twice(product):
    def upload(text, **fields):
        content = csv_bytes([(venue, text) for venue in VENUES], ["venue_id", "text"])
        api("POST", "uploads/", files={"file": ("week.csv", content)}, data=fields)

    def statuses():
        return sorted(row["status"] for row in api("GET", "digests/")["results"])

    with mail_server() as inbox:
        mail = {"EMAIL_HOST": "127.0.0.1", "EMAIL_PORT": str(inbox.port)}
        product.environment |= mail | {"SAMR_WORKER_TIMEOUT": "5"}
        product.start("serve")
        api, worker = product.client(), product.children()["worker --jobs=short"]
        inbox.on_message = lambda _: len(inbox.messages) == 2 and os.kill(worker, signal.SIGKILL)
        upload(ROUTINE[0])
        for venue in VENUES:
            owner = {"venue_id": venue, "email": f"{venue}@group.example"}
            api("POST", "owner-links/", json=owner | {"dataset": 1})

        upload(ROACH, dataset=1)

        eventually(lambda: statuses() == ["sent", "sent", "unsure"])
        assert api("POST", "digests/retry/", json={"dataset": 1}) == {"count": 0}
        assert inbox.addresses == [f"{venue}@group.example" for venue in VENUES]
