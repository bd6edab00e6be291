import re
import sqlite3
from contextlib import closing

from django.db import connection

_SQLITE = "SELECT tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"
_POSTGRES = """
    SELECT table_name::text,
        concat_ws(' ', column_name, udt_name, character_maximum_length, is_nullable,
            column_default, is_identity, generation_expression, collation_name)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION ALL SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION ALL SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
"""
_BETWEEN_PARTS = re.compile(r'[()]|, (?="\w+" \w|CONSTRAINT)')
_MADE_UP_NAME = re.compile(r'(?<=INDEX )"?(annotation|auth|django)_\w+"?')


def layout(cursor):
    """Without the order of columns or the names that Django makes up, which tell of renamings."""
    cursor.execute(_SQLITE if connection.vendor == "sqlite" else _POSTGRES)
    parts = [
        (table, part)
        for table, sql in cursor.fetchall()
        for part in _BETWEEN_PARTS.split(_MADE_UP_NAME.sub("", sql))
    ]
    cursor.execute("SELECT app, name FROM django_migrations")
    return sorted((table, part.strip()) for table, part in parts), sorted(cursor.fetchall())


def test_a_new_database_is_as_the_migrations_would_leave_it(db, product):
    together = [product.launch("token") for _ in range(2)]
    assert [process.wait(90) for process in together] == [0, 0]

    if url := product.environment.get("DATABASE_URL"):
        new = connection.Database.connect(url)
    else:
        new = sqlite3.connect(product.home / "samr.sqlite3")
    with closing(new), connection.cursor() as migrated:
        assert layout(new.cursor()) == layout(migrated)
