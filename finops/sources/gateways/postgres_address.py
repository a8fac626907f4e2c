"""Turns LiteLLM's DATABASE_URL, which is written for Prisma, into what libpq takes. No message quotes the address."""

import logging
import os
import re
import secrets
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

from finops.common.errors import ConfigError

# These tune Prisma's pool, and we open one connection.
_POOL_PARAMETERS = {
    "connection_limit",
    "max_connection_lifetime",
    "max_idle_connection_lifetime",
    "pgbouncer",
    "pool_timeout",
    "socket_timeout",
    "statement_cache_size",
}
_PRISMA_TLS = {"sslaccept", "sslidentity"}
_OLD_SPELLINGS = {("ssl", "true"): ("sslmode", "require"), ("requiressl", "1"): ("sslmode", "require")}
_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]
_ADDRESS = re.compile(r"(\w+://(?:[^@/]*@)?[^?]*)\?(.*)", re.S)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Address:
    server: str = field(repr=False)
    parameters: dict[str, str] = field(repr=False)
    schema: str | None


@contextmanager
def libpq_address(url: str, place: str) -> Iterator[Address]:
    """Connect within the block: a client certificate is unpacked for that long."""
    match = _ADDRESS.fullmatch(url)
    server, query = match.groups() if match else (url, "")
    parameters = {"connect_timeout": "10"} | _known_parameters(query, place)
    schema = parameters.pop("schema", None)
    _translate_trust(parameters, place)
    with ExitStack() as stack:
        if identity := parameters.pop("sslidentity", None):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            source = _file(identity, "sslidentity", place)
            parameters |= _unpack_identity(source, parameters.get("sslpassword"), folder / "client.pem", place)
            _require_at_least(parameters, "require")
        yield Address(server, parameters, schema)


def _known_parameters(query: str, place: str) -> dict[str, str]:
    from psycopg import pq

    known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()} | _PRISMA_TLS | {"schema"}
    parameters = {}
    # Messages name a parameter by its position, as a badly quoted password can look like a parameter.
    for position, pair in enumerate(parse_qsl(query), 1):
        name, value = _OLD_SPELLINGS.get(pair, pair)
        if name in known:
            parameters[name] = value
        elif re.search("ssl|tls|cert", name, re.I):
            raise ConfigError(
                f"{place}: parameter {position} is about TLS, and neither Prisma nor libpq knows it. "
                "Use sslmode, sslaccept or sslrootcert."
            )
        elif name not in _POOL_PARAMETERS:
            _log.warning("%s: parameter %d is ignored, as neither Prisma nor libpq knows it.", place, position)
    if _mode(parameters) not in _MODES:
        raise ConfigError(f"{place}: sslmode must be one of {', '.join(_MODES)}.")
    return parameters


def _translate_trust(parameters: dict[str, str], place: str) -> None:
    authority = parameters.pop("sslcert") if _sslcert_is_authority(parameters) else None
    accept = parameters.pop("sslaccept", None)
    if accept == "accept_invalid_certs" or _mode(parameters) == "disable":
        return
    if authority:
        parameters.setdefault("sslrootcert", str(_file(authority, "sslcert", place)))
        _require_at_least(parameters, "verify-ca")
    # Prisma takes any other value as strict.
    if accept:
        _require_at_least(parameters, "verify-full")
        if not (os.environ.get("PGSSLROOTCERT") or _libpq_has("root.crt")):
            # The OpenSSL inside psycopg's wheel does not know where this system keeps its authorities.
            parameters.setdefault("sslrootcert", ssl.get_default_verify_paths().cafile or "system")


def _sslcert_is_authority(parameters: dict[str, str]) -> bool:
    """Prisma takes sslcert for the server's CA. libpq takes it for the client's certificate, which needs a key."""
    if "sslcert" not in parameters or "sslkey" in parameters:
        return False
    has_key = os.environ.get("PGSSLKEY") or _libpq_has("postgresql.key")
    return bool(_PRISMA_TLS & parameters.keys()) or not has_key


def _libpq_has(name: str) -> bool:
    # Unlike Path's, these do not fail for a user without a home.
    return os.path.exists(os.path.expanduser(f"~/.postgresql/{name}"))  # noqa: PTH110, PTH111


def _mode(parameters: dict[str, str]) -> str:
    return parameters.get("sslmode") or os.environ.get("PGSSLMODE") or "prefer"


def _require_at_least(parameters: dict[str, str], least: str) -> None:
    """Under `prefer`, libpq answers a certificate that it refuses by trying again without TLS."""
    if (mode := _mode(parameters)) != "disable":
        parameters["sslmode"] = max(mode, least, key=_MODES.index)


def _file(name: str, parameter: str, place: str) -> Path:
    if not (path := Path(name)).is_file():
        raise ConfigError(f"{place}: the file named by {parameter} does not exist. Give its absolute path.")
    return path


def _unpack_identity(source: Path, password: str | None, path: Path, place: str) -> dict[str, str]:
    """Prisma reads PKCS #12, and libpq only PEM. The key is written under a password that only this process has."""
    try:
        from cryptography.hazmat.primitives import serialization
        from cryptography.hazmat.primitives.serialization import pkcs12
    except ImportError:
        raise ConfigError(
            f"{place}: sslidentity needs cryptography. Install finops with the extra `postgres`."
        ) from None
    try:
        key, certificate, chain = pkcs12.load_key_and_certificates(source.read_bytes(), (password or "").encode())
    except ValueError:
        key = certificate = None
    if key is None or certificate is None:
        raise ConfigError(
            f"{place}: sslidentity is not a PKCS #12 file with a key and a certificate, "
            "or sslpassword does not open it. Check both."
        )
    secret, pem = secrets.token_hex(), serialization.Encoding.PEM
    locked = serialization.BestAvailableEncryption(secret.encode())
    path.touch(0o600)
    path.write_bytes(
        b"".join(one.public_bytes(pem) for one in (certificate, *chain))
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, locked)
    )
    return {"sslcert": str(path), "sslkey": str(path), "sslpassword": secret}
