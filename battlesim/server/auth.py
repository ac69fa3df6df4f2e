"""Who may call the game-server routes, and which pages may open a socket."""

import hashlib
import hmac
import ipaddress
import secrets

from starlette.requests import HTTPConnection

from battlesim.server.failures import Failure
from battlesim.server.settings import Settings

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "via")


def check_caller(call: HTTPConnection, settings: Settings) -> None:
    # A browser names the page on every call that can change anything, and no game server is a page.
    if "origin" in call.headers:
        raise Failure("forbidden", "these routes are for game servers, and refuse calls from web pages")
    if settings.api_key is not None:
        scheme, _, key = call.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            hash_secret(key.strip()), hash_secret(settings.api_key)
        ):
            raise Failure("unauthorized", "send the API key in the header Authorization: Bearer KEY")
    elif not _is_local(call):
        raise Failure("forbidden", "with no API key, only direct calls from this machine to localhost are taken")


def may_open_socket(socket: HTTPConnection, settings: Settings) -> bool:
    origin = socket.headers.get("origin", "").lower()
    if not origin or origin in settings.allow_origins:
        return True
    host = socket.headers.get("host", "").lower()
    # A foreign page can point its own name at 127.0.0.1, and then looks like one of this server's.
    return origin.partition("://")[2] == host and (settings.api_key is not None or _names_loopback(host))


def is_loopback(address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _is_local(call: HTTPConnection) -> bool:
    return (
        call.client is not None
        and is_loopback(call.client.host)
        and _names_loopback(call.headers.get("host", "").lower())
        and not any(name in call.headers for name in _PROXY_HEADERS)
    )


def _names_loopback(host: str) -> bool:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name == "localhost" or is_loopback(name)
