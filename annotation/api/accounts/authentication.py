from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from annotation.models import ApiToken
from annotation.roles import is_allowed
from annotation.services.accounts.access import find_token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = find_token(key)
        if token is None:
            raise AuthenticationFailed("The token is unknown or has been revoked.")
        return token.user, token


class RolePermission(BasePermission):
    message = "Only an admin may do this. This account or token is read-only."

    def has_permission(self, request: Request, view: Any) -> bool:
        return is_allowed(request)


class BearerSchema(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearerToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "From `samr token`."}
