"""Who sent a request: nobody on this machine, whom a trusted proxy names, or a program with a key."""

import hmac
import re
from dataclasses import replace
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Protocol

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from finops.common.errors import ConfigError
from finops.config.portal import ApiKey, Proxy
from finops.sources.http import secret_from_environment
from finops.views.access import Identity
from finops.views.refusal import RefusalError


class SignIn(Protocol):
    async def identify(self, request: Request) -> Identity | None:
        """None only where nobody signs in. Otherwise a request without an identity is refused."""

    def invite(self, request: Request) -> Response | None:
        """What a browser without an identity gets in place of the refusal."""
        return None

    @property
    def routes(self) -> list[BaseRoute]:
        return []


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or bool((address := _address(host)) and address.is_loopback)


class ThisMachine(SignIn):
    async def identify(self, request: Request) -> None:
        """Another site can point its own name at 127.0.0.1, and have a browser here read the figures for it."""
        host = request.headers.get("host", "")
        name, _, port = host.rpartition(":")
        if not is_loopback((name if name and port.isdigit() else host).removeprefix("[").removesuffix("]")):
            raise RefusalError(
                HTTPStatus.BAD_REQUEST,
                "Open the portal as localhost or 127.0.0.1. For any other address, set `portal` in finops.yaml.",
            )


class BehindProxy(SignIn):
    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy

    async def identify(self, request: Request) -> Identity:
        peer = _address(request.client.host) if request.client else None
        if peer is None or not any(peer in network for network in self._proxy.trusted):
            raise RefusalError(
                HTTPStatus.UNAUTHORIZED,
                f"Open the portal through its proxy. This request came from {peer}, which is not in "
                "portal.proxy.trusted.",
            )
        users = self._values(request, self._proxy.user_header)
        if len(users) != 1 or not users[0]:
            header = self._proxy.user_header
            raise RefusalError(HTTPStatus.UNAUTHORIZED, f"Nobody is signed in: the proxy must send one {header}.")
        groups = (name.strip() for one in self._values(request, self._proxy.groups_header) for name in one.split(","))
        return Identity.of(users, filter(None, groups))

    @staticmethod
    def _values(request: Request, header: str) -> list[str]:
        """Proxies send UTF-8, which the server has read as Latin-1."""
        return [one.encode("latin-1").decode(errors="replace").strip() for one in request.headers.getlist(header)]


class WithKeys(SignIn):
    """A request without one of the keys is left to the way in for people, if there is one."""

    def __init__(self, keys: list[ApiKey], people: SignIn | None) -> None:
        self._people = people
        self._keys: dict[bytes, Identity] = {}
        for key in keys:
            place = f"portal.api_keys, {key.name}"
            secret = secret_from_environment(key.key_env, place)
            if not re.fullmatch("[!-~]{16,}", secret):
                problem = "must hold at least 16 characters of ASCII, without a space"
                raise ConfigError(f"{place}: {key.key_env} {problem}. Make a key with `openssl rand -hex 32`.")
            if secret.encode() in self._keys:
                raise ConfigError(f"{place}: {key.key_env} holds the key of an earlier entry. Give each its own.")
            # The name is only shown. A key is nobody but its groups.
            self._keys[secret.encode()] = replace(Identity.of([""], key.groups), user=f"the key {key.name}")

    async def identify(self, request: Request) -> Identity | None:
        sent = bearer_token(request).encode()
        if found := [identity for key, identity in self._keys.items() if hmac.compare_digest(sent, key)]:
            return found[0]
        if self._people is None:
            raise RefusalError(HTTPStatus.UNAUTHORIZED, "Send a key of portal.api_keys as `Authorization: Bearer`.")
        return await self._people.identify(request)

    def invite(self, request: Request) -> Response | None:
        return self._people.invite(request) if self._people else None

    @property
    def routes(self) -> list[BaseRoute]:
        return self._people.routes if self._people else []
