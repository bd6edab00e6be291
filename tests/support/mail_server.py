"""A real SMTP server on loopback, which keeps what it is given."""

from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.product import free_port


class Inbox:
    def __init__(self):
        self.port, self.messages, self.refused = free_port(), [], set()
        self.on_message = lambda server: None  # called before the sender hears that it arrived

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.on_message(server)
        return "250 OK"

    @property
    def addresses(self):
        return sorted(message["To"] for message in self.messages)


@contextmanager
def mail_server():
    inbox = Inbox()
    server = Controller(inbox, "127.0.0.1", inbox.port, server_hostname="localhost")
    server.start()
    try:
        yield inbox
    finally:
        server.stop()
