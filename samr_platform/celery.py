import os

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["embedded"] = "samr_platform.broker:Transport"

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "samr_platform.settings")
app = Celery("samr")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["annotation"])
