"""Builds what many tests start from once, and gives later tests a copy of its rows."""

import pickle

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from annotation.models import ApiToken

_built = {}


def restart_ids():
    """Each table goes on from its highest id, whatever earlier tests have used up."""
    reset = connection.ops.sequence_reset_sql(no_style(), apps.get_models())
    with connection.cursor() as cursor:
        cursor.execute("".join(reset) or "DELETE FROM sqlite_sequence")


def _contents():
    """The rows of the app's tables. Tokens differ in each test, and nothing is built from them."""
    contents = {}
    with connection.cursor() as cursor:
        for model in apps.get_app_config("annotation").get_models(include_auto_created=True):
            if model._meta.managed and model is not ApiToken:
                fields = (field for field in model._meta.concrete_fields if not field.generated)
                columns = ", ".join(f'"{field.column}"' for field in fields)
                table, key = model._meta.db_table, model._meta.pk.column
                cursor.execute(f'SELECT {columns} FROM {table} ORDER BY "{key}"')
                contents[table, columns] = tuple(cursor.fetchall())
    return contents


@transaction.atomic
def _write(changed):
    with connection.cursor() as cursor:
        for (table, columns), rows in changed.items():
            cursor.execute(f"DELETE FROM {table}")
            marks = ", ".join("%s" for _ in columns.split(","))
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)


def replay(build):
    """`build()`, or what it wrote and returned when it last started from the very same rows.

    It must depend on nothing else, and leave nothing that goes stale, such as a queued job.
    """
    before = _contents()
    key = build.__code__, tuple(before.values())
    if key in _built:
        _write(_built[key][0])
    else:
        result = pickle.dumps(build())
        changed = {table: rows for table, rows in _contents().items() if rows != before[table]}
        _built[key] = changed, result
    restart_ids()
    return pickle.loads(_built[key][1])
