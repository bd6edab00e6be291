import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotation.models import Overview
from annotation.services.operations.schema import require_migrated
from modeling.common.errors import InputError


def test_it_leaves_the_database_ready_for_the_web_server_and_the_workers(dataset):
    Overview.objects.update_or_create(dataset=dataset, defaults={"record_format": 0})

    call_command("migrate", "--check")
    with pytest.raises(InputError, match="samr migrate"):
        require_migrated()

    call_command("migrate", verbosity=0)
    require_migrated()


def test_it_refuses_a_later_releases_database(db):
    MigrationRecorder(connection).record_applied("annotation", "9999_later")

    with pytest.raises(CommandError, match="later release"):
        call_command("migrate")
