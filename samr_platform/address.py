"""Where the server listens, and how other people reach it."""

import json
import os
import socket
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
from django.core.exceptions import ImproperlyConfigured

_EVERY_INTERFACE = ("0.0.0.0", "::")
_FILE, _VARIABLE = "address.json", "SAMR_ADDRESS"


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str = ""

    @cached_property
    def base_url(self) -> str:
        if self.public_url:
            return self.public_url
        host = self.host
        if host in _EVERY_INTERFACE:
            reachable = (ip for ip in _own_addresses() if ":" not in ip and not _is_loopback(ip))
            host = next(reachable, "127.0.0.1")
        return f"http://{_bracketed(host)}:{self.port}"

    def link(self, path: str) -> str:
        return self.base_url + path

    @property
    def links_are_local(self) -> bool:
        """Whether generated links work only on this machine."""
        return _is_loopback(urlsplit(self.base_url).hostname or "")

    @property
    def needs_proxy(self) -> bool:
        """Whether links point elsewhere while the server listens on loopback alone."""
        return _is_loopback(self.host) and not self.links_are_local

    @property
    def is_exposed(self) -> bool:
        """Whether people reach it over a network without HTTPS."""
        if self.public_url:
            return self.public_url.startswith("http:") and not self.links_are_local
        return not _is_loopback(self.host)

    @property
    def allowed_hosts(self) -> list[str]:
        hosts = {"localhost", "127.0.0.1", "::1", urlsplit(self.base_url).hostname or ""}
        if self.host in _EVERY_INTERFACE:
            hosts |= {socket.gethostname().lower(), *_own_addresses()}
        else:
            hosts.add(self.host)
        return sorted(map(_bracketed, hosts))

    def announce(self, workspace: Path | None) -> None:
        """Tell child processes, and commands run later from another terminal."""
        os.environ[_VARIABLE] = json.dumps(asdict(self))
        if workspace and Address._saved_in(workspace) != self:
            draft = workspace / f"{_FILE}.{os.getpid()}"
            draft.write_text(os.environ[_VARIABLE])
            draft.replace(workspace / _FILE)

    def with_environment(self) -> "Address":
        host, port, url = (
            os.environ.get(f"SAMR_{name}") for name in ("HOST", "PORT", "PUBLIC_URL")
        )
        if port and not port.isdecimal():
            raise ImproperlyConfigured(f"SAMR_PORT should be a number, not {port}.")
        return replace(
            self,
            host=clean_host(host) if host else self.host,
            port=int(port) if port else self.port,
            public_url=clean_public_url(url, "SAMR_PUBLIC_URL") if url else self.public_url,
        )

    @classmethod
    def current(cls, workspace: Path | None) -> "Address":
        if announced := os.environ.get(_VARIABLE):
            return cls(**json.loads(announced))
        return (cls._saved_in(workspace) if workspace else cls()).with_environment()

    @classmethod
    def _saved_in(cls, workspace: Path) -> "Address":
        file = workspace / _FILE
        return cls(**json.loads(file.read_text())) if file.exists() else cls()


def web_process_count() -> int:
    given = os.environ.get("SAMR_WEB_PROCESSES") or str(min(2, os.cpu_count() or 1))
    if not given.isdecimal() or int(given) < 1:
        raise ImproperlyConfigured("SAMR_WEB_PROCESSES should be a number, 1 or more.")
    return int(given)


def clean_host(host: str) -> str:
    return host.strip("[]").lower() or Address.host


def clean_public_url(url: str, source: str = "--public-url") -> str:
    """The URL as a browser writes its origin, which is what CSRF checks compare."""
    try:
        parts = urlsplit(url.strip())
        port, host = parts.port, (parts.hostname or "").encode("idna").decode()
    except ValueError as error:
        raise ImproperlyConfigured(f"{source} is not a valid URL: {error}.") from error
    extras = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if parts.scheme not in ("http", "https") or not host or extras:
        raise ImproperlyConfigured(
            f"{source} needs a scheme and a host and no path, such as https://votes.example.org."
        )
    usual_port = port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{_bracketed(host)}" + ("" if usual_port else f":{port}")


def _own_addresses() -> list[str]:
    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    addresses = [ip if isinstance(ip, str) else ip[0] for ip in found]
    return [ip for ip in addresses if not ip_address(ip).is_link_local]


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
