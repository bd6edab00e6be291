"""The broker that needs no server: Kombu's SQLite queue, in a file of its own."""

from kombu.transport import sqlalchemy


class Transport(sqlalchemy.Transport):
    # The default of a second would be most of a small job's time, and as a transport option it
    # would be passed on to SQLAlchemy, which refuses it.
    polling_interval = 0.1
