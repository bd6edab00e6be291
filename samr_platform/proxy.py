"""Takes the client's address and scheme from a proxy's headers, if the proxy is declared."""

import os
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

Responder = Callable[[HttpRequest], HttpResponse]


def declared_proxies() -> list[IPv4Network | IPv6Network]:
    names = os.environ.get("SAMR_PROXIES", "").replace(",", " ").split()
    try:
        return [ip_network(name, strict=False) for name in names]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"SAMR_PROXIES should look like 127.0.0.1,10.0.0.0/8: {error}."
        ) from error


def _is_proxy(address: str) -> bool:
    return any(ip_address(address) in network for network in settings.SAMR_PROXIES)


def _client(peer: str, forwarded_for: str) -> str:
    """Each proxy appends its own peer. Whatever stands before that, the client may have written."""
    for hop in reversed(forwarded_for.split(",")):
        if not _is_proxy(peer):
            break
        try:
            peer = str(ip_address(hop.strip()))
        except ValueError:
            break
    return peer


def believe_declared_proxies(respond: Responder) -> Responder:
    if not settings.SAMR_PROXIES:
        raise MiddlewareNotUsed
    public_scheme = settings.SAMR_ADDRESS.base_url.partition(":")[0]

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        if _is_proxy(meta["REMOTE_ADDR"]):
            meta["REMOTE_ADDR"] = _client(meta["REMOTE_ADDR"], meta.get("HTTP_X_FORWARDED_FOR", ""))
            scheme = meta.get("HTTP_X_FORWARDED_PROTO", public_scheme).partition(",")[0]
            meta["wsgi.url_scheme"] = "https" if scheme.strip().lower() == "https" else "http"
        return respond(request)

    return middleware
