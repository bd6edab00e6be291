"""Accounts, their one-time links and API tokens. Staff are admins, and other users are viewers."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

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


def account_name(typed: str) -> str | None:
    """In any letter case. Compared here, because SQLite folds only A to Z."""
    names = User.objects.values_list("username", flat=True)
    alike = [name for name in names if name.casefold() == typed.casefold()]
    return typed if typed in alike else next(iter(alike), None)


def add_account(username: str, *, admin: bool) -> User:
    """It cannot sign in until a link has set its password."""
    if account_name(username) is None:
        defaults = {"is_staff": admin, "password": make_password(None)}
        account, added = User.objects.get_or_create(username=username, defaults=defaults)
        if added:
            return account
    raise ConflictError("There is an account with that name.")


@transaction.atomic
def remove_account(account: User, *, by: User) -> None:
    """Its sessions, tokens and link end with it."""
    if account == by or account.username == ADMIN_NAME:
        raise ConflictError(f"Neither your own account nor “{ADMIN_NAME}” can be removed.")
    AdminLink.objects.filter(username=account.username).delete()
    account.delete()


@transaction.atomic
def issue_link(account: User) -> str:
    """The path of a new link. The account's earlier one stops working."""
    secret, links = secrets.token_hex(24), AdminLink.objects
    links.filter(username=account.username).delete()
    expires_at = timezone.now() + LINK_LIFETIME
    links.create(username=account.username, digest=_digest(secret), expires_at=expires_at)
    # The whole list of routes would cost a command half a second to import.
    return reverse("admin-link", "annotation.views.accounts.urls", [secret])


def issue_admin_link() -> str:
    return issue_link(admin_user())


def _live_links(secret: str) -> QuerySet[AdminLink]:
    return AdminLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())


def user_with_link(secret: str) -> User | None:
    return User.objects.filter(username__in=_live_links(secret).values("username")).first()


def spend_link(account: User, secret: str, *, password: str) -> None:
    account.set_password(password)  # slow, so before the transaction
    with transaction.atomic():
        if not _live_links(secret).filter(username=account.username).delete()[0]:
            raise ConflictError("This link has been used or has expired.")
        account.save(update_fields=["password"])


def issue_token(user: User, *, name: str, read_only: bool = False) -> str:
    secret = f"samr_{secrets.token_hex(24)}"
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret), read_only=read_only)
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()


def find_token(secret: str) -> ApiToken | None:
    usable = ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)
    return usable.select_related("user").first()


def is_admins_token(secret: str) -> bool:
    token = find_token(secret)
    return token is not None and token.user.is_staff and not token.read_only


def is_admins_session(key: str) -> bool:
    """Unlike Django's own check, it never writes, so it never waits for a lock."""
    session = SessionStore(key)
    admins = User.objects.filter(is_staff=True, is_active=True)
    admin = admins.filter(pk=session.get(SESSION_KEY, 0)).first()
    proof = session.get(HASH_SESSION_KEY, "")
    return admin is not None and constant_time_compare(proof, admin.get_session_auth_hash())
