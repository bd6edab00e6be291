"""Backups: one zip file that either engine writes and either engine restores.

Tables and columns come from the migrations that the database had, never from today's models. So
a new table needs no code here, and an old backup is loaded as it was and then migrated.
"""
