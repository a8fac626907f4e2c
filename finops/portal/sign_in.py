"""Who sent a request: nobody on this machine, or whom a trusted proxy names."""

from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Protocol

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from finops.config.portal import Proxy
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
