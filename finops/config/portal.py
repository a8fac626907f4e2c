"""Declares the `portal` of finops.yaml, which says who may see what in `finops serve`."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from finops.config.fields import (
    AtLeastOne,
    KeyedError,
    OneOrMany,
    PositiveNumber,
    Section,
    Text,
    check,
    repeated,
    such_that,
)
from finops.config.sources import BaseUrl, HeaderName, Variable

People = OneOrMany[Text]
"""Each entry is a group or a user."""


def _network(written: object) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(str(written).strip())
    except ValueError:
        raise ValueError(f"'{written}' is no address or network. Write it as 10.0.0.5 or 10.0.0.0/24") from None
    if not network.prefixlen:
        raise ValueError(f"'{written}' would let anyone claim to be an admin. Give the proxy's own addresses")
    return network


_Network = Annotated[IPv4Network | IPv6Network, BeforeValidator(_network)]
_PATH_CURE = "must have no path, as https://costs.example. The portal needs a host name of its own"


class Oidc(Section):
    issuer: BaseUrl
    client_id: Text
    client_secret_env: Variable
    groups_claim: Text = "groups"
    user_claim: Text | None = None
    scopes: OneOrMany[Text] = []
    audience: OneOrMany[Text] = []
    """A program's token may be for these, as well as for `client_id`."""
    post_logout_redirect_uri: Text | None = None
    session_hours: PositiveNumber = 8
    ca_file: Text | None = None
    timeout_seconds: PositiveNumber = 30


class Proxy(Section):
    user_header: HeaderName = "X-Forwarded-User"
    groups_header: HeaderName = "X-Forwarded-Groups"
    trusted: OneOrMany[_Network] = Field(default=[ip_network("127.0.0.0/8"), ip_network("::1")], min_length=1)


class ApiKey(Section):
    name: Text
    key_env: Variable
    groups: AtLeastOne[Text]


class Portal(Section):
    oidc: Oidc | None = None
    proxy: Proxy | None = None
    api_keys: OneOrMany[ApiKey] = []
    admins: People = []
    url: Annotated[BaseUrl, such_that(lambda url: not urlsplit(url).path, _PATH_CURE)] | None = None
    """Browsers reach the portal at this address."""

    @check
    def _has_one_way_in(self) -> None:
        if self.oidc and self.proxy:
            raise KeyedError("proxy", "cannot stand beside `oidc`. Keep the one that signs people in")
        if not (self.oidc or self.proxy or self.api_keys):
            raise ValueError("needs `oidc: {issuer: …, client_id: …, client_secret_env: …}`, `proxy: {}` or `api_keys`")
        if name := repeated(key.name for key in self.api_keys):
            raise KeyedError("api_keys", f"has two keys named '{name}'. Give each its own name")
