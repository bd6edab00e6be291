"""The admin account, its one-time links and its API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotation.models import AdminLink, ApiToken
from annotation.services.errors import ConflictError

ADMIN_NAME = "admin"
LINK_LIFETIME = timedelta(hours=24)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def admin_user() -> User:
    defaults = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=ADMIN_NAME, defaults=defaults)[0]


def admin_has_password() -> bool:
    return admin_user().has_usable_password()


@transaction.atomic
def issue_admin_link() -> str:
    """The path of a new link. Earlier ones stop working."""
    secret = secrets.token_hex(24)
    AdminLink.objects.all().delete()
    AdminLink.objects.create(digest=_digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return reverse("admin-link", args=[secret])


def live_admin_links(secret: str) -> QuerySet[AdminLink]:
    return AdminLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())


def spend_admin_link(secret: str, *, password: str) -> User:
    user = admin_user()
    user.set_password(password)  # slow, so before the transaction
    with transaction.atomic():
        if not live_admin_links(secret).delete()[0]:
            raise ConflictError("This link has been used or has expired.")
        user.save(update_fields=["password"])
    return user


def issue_token(user: User, *, name: str) -> str:
    secret = f"samr_{secrets.token_hex(24)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()


def user_with_token(secret: str) -> User | None:
    return User.objects.filter(apitoken__digest=_digest(secret), is_active=True).first()
