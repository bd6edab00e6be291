"""Django settings. docs/operators/deployment.md lists the variables that change them."""

import os
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from samr_platform import logs, mail, proxy, workspace
from samr_platform.address import Address, web_process_count

SAMR_WORKSPACE = workspace.open_workspace()
SAMR_DEMO = workspace.is_demo()
SAMR_ADDRESS = Address.current(SAMR_WORKSPACE)
SAMR_PROXIES = proxy.declared_proxies()
SAMR_WEB_PROCESSES = web_process_count()

DEBUG = False
SECRET_KEY = workspace.secret_key()
ALLOWED_HOSTS = SAMR_ADDRESS.allowed_hosts
CSRF_TRUSTED_ORIGINS = [SAMR_ADDRESS.base_url]
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SAMR_ADDRESS.base_url.startswith("https:")
if SAMR_PROXIES and SESSION_COOKIE_SECURE:
    # Only a declared proxy can say that a request came over HTTPS. Behind another, this would loop.
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = SAMR_ADDRESS.base_url.removeprefix("https://")
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind hosts that this server does not own.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Browsers share cookies between ports, and the demo may run beside a real workspace.
SESSION_COOKIE_NAME = "demo_sessionid" if SAMR_DEMO else "sessionid"

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "samr_platform.protection.protect",
    "annotation.views.operations.health.answer_health_checks",
    "samr_platform.proxy.believe_declared_proxies",
    "samr_platform.logs.log_requests",
    "annotation.views.studies.quick_votes.answer_votes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.views.operations.repeats.remember_answers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation.views.accounts.guard.Guard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "annotation.views.operations.repeats.AnswerRepeats",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "samr_platform.urls"

# A wheel carries the templates inside the app. A checkout has them beside manage.py.
_ROOT = Path(__file__).resolve().parent.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ROOT / "templates"] if (_ROOT / "manage.py").exists() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotation.views.common.filters",
                "annotation.views.owners.controls",
                "annotation.views.studies.estimates",
                "annotation.views.studies.filters",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
            "context_processors": [
                "annotation.views.accounts.guard.role",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ],
        },
    }
]

# Served straight from the installed packages, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any]
if _url := workspace.database_url():
    DATABASES = {"default": workspace.database_at(_url)}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": workspace.private_database(workspace.DATABASE_FILE),
            "CONN_MAX_AGE": None,
        }
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # A checkpoint holds up votes, and copies a page once however often it changed.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA wal_autocheckpoint=4000",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "datasets"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

TIME_ZONE = "UTC"
USE_I18N = False

SAMR_BROKER_FILE: Path | None = None
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if CELERY_BROKER_URL := os.environ.get("REDIS_URL", ""):
    # A page must not hang while Redis is down; an unsent job is sent again later.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 3}
    CELERY_BROKER_TRANSPORT_OPTIONS["socket_timeout"] = 10
    # A busy worker must leave waiting jobs to the others.
    CELERY_WORKER_DISABLE_PREFETCH = True
else:
    SAMR_BROKER_FILE = workspace.private_database("broker.sqlite3")
    CELERY_BROKER_URL = "embedded://localhost"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"file": SAMR_BROKER_FILE}
CELERY_TASK_DEFAULT_QUEUE = "samr-demo" if SAMR_DEMO else "samr"
CELERY_ACCEPT_CONTENT = CELERY_RESULT_ACCEPT_CONTENT = ["json"]
CELERY_TASK_SERIALIZER = CELERY_RESULT_SERIALIZER = "json"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False


def _seconds(variable: str, usual: int) -> int:
    given = os.environ.get(variable) or str(usual)
    if not given.isdecimal() or int(given) < 5:
        raise ImproperlyConfigured(f"{variable} should be a number of seconds, 5 or more.")
    return int(given)


# A worker that gives no sign of life for this long has lost its job.
SAMR_WORKER_TIMEOUT = _seconds("SAMR_WORKER_TIMEOUT", 45)
# A job that gets no further for this long is hung.
SAMR_JOB_TIMEOUT = _seconds("SAMR_JOB_TIMEOUT", 900)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["annotation.api.accounts.authentication.RolePermission"],
    "DEFAULT_PARSER_CLASSES": [
        "annotation.api.common.strict.StrictJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotation.api.common.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.common.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SAMR Platform API",
    "DESCRIPTION": "Upload reviews, rank them, run blind studies, and export everything.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["annotation.api.accounts.authentication.RolePermission"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "AnswerEnum": "annotation.models.Vote.Answer",
        "FindingKindEnum": ["incident", "theme", "aspect", "stars"],
        "OwnerAnswerEnum": "annotation.models.OwnerAnswer.Answer",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

LOGGING = logs.configuration()
globals().update(mail.configuration())
