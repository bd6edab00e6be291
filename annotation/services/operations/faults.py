"""Words for the faults of the machine, which pages, the API, jobs and commands all use."""

import errno
import sqlite3

from django.db import OperationalError

DISK_FULL = (
    "The disk is full, so that was not saved. What was stored before is safe. "
    "Free some space on the server, then try again."
)
DISK_REFUSED = (
    "The disk refused a read or a write, so that was not saved. It may be full. "
    "Check the server's disk, then try again."
)
SERVER_BUSY = "The server is busy with other files. Try again in a moment."
DATABASE_DAMAGED = "The database file is damaged. Restore a backup into a new workspace."
DATABASE_BUSY = "The database stayed busy for too long, so that was not saved. Try again."
DATABASE_AWAY = "The database cannot be reached. Try again once it is back."

_BY_ERRNO = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: DISK_REFUSED,
    errno.EAGAIN: SERVER_BUSY,
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_REFUSED,
    sqlite3.SQLITE_CANTOPEN: DISK_REFUSED,
    sqlite3.SQLITE_CORRUPT: DATABASE_DAMAGED,
    sqlite3.SQLITE_NOTADB: DATABASE_DAMAGED,
    sqlite3.SQLITE_BUSY: DATABASE_BUSY,
}
# PostgreSQL's codes. A connection that fails or breaks has none.
_BY_SQLSTATE = {
    "53100": DISK_FULL,
    "58030": DISK_REFUSED,
    "40P01": DATABASE_BUSY,
    "57P01": DATABASE_AWAY,
    None: DATABASE_AWAY,
}


def describe_fault(error: BaseException | None) -> str | None:
    """None for any other error. Cleaning up after a fault may raise one, so causes count too."""
    if error is None:
        return None
    return describe_fault(error.__cause__ or error.__context__) or _describe(error)


def _describe(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno or 0)
    if isinstance(error, sqlite3.Error):
        return _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if isinstance(error, OperationalError):
        return _BY_SQLSTATE.get(getattr(error.__cause__, "sqlstate", ""))
    return None
