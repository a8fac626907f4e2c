"""Prisma's addresses, as libpq takes them."""

import shutil
from pathlib import Path

import psycopg
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from finops.common.errors import ConfigError, SourceError
from finops.config.sources import Gateway
from finops.sources.gateways.formats import Details
from finops.sources.gateways.litellm_database import open_spend_table
from finops.sources.gateways.postgres_address import libpq_address
from tests.support import servers

SERVER = "postgresql://u:CANARY?x@127.0.0.1/db"


@pytest.fixture(autouse=True)
def _own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ca.pem", "system.pem"):
        Path(name).touch()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
    for name in ("PGSSLMODE", "PGSSLKEY", "PGSSLROOTCERT"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "max_idle_connection_lifetime=60&max_connection_lifetime=9&pgbouncer=true&application_name=a",
            "application_name=a",
        ),
        ("sslaccept=strict", "sslmode=verify-full sslrootcert=system.pem"),
        ("sslaccept=strcit&sslmode=require&sslcert=ca.pem", "sslmode=verify-full sslrootcert=ca.pem"),
        ("sslcert=ca.pem", "sslmode=verify-ca sslrootcert=ca.pem"),
        ("sslcert=ca.pem&sslmode=verify-full", "sslmode=verify-full sslrootcert=ca.pem"),
        ("sslaccept=accept_invalid_certs&sslmode=require&sslcert=ca.pem", "sslmode=require"),
        ("sslaccept=strict&sslmode=disable", "sslmode=disable"),
        ("sslcert=me.pem&sslkey=me.key&sslpassword=p", "sslcert=me.pem sslkey=me.key sslpassword=p"),
        ("ssl=true", "sslmode=require"),
    ],
)
def test_parameters_are_translated_or_dropped(query, expected, caplog):
    with libpq_address(f"{SERVER}?schema=s&{query}", "here") as address:
        assert (address.server, address.schema, caplog.text) == (SERVER, "s", "")
        assert address.parameters == dict(pair.split("=") for pair in f"connect_timeout=10 {expected}".split())


def test_a_parameter_that_nobody_knows_is_reported(caplog):
    with libpq_address(f"{SERVER}?schema=s&CANARY=1", "here"):
        assert caplog.messages == ["here: parameter 2 is ignored, as neither Prisma nor libpq knows it."]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("sslMode=require", "parameter 1 is about TLS"),
        ("sslmode=CANARY", "sslmode must be one of"),
        ("sslcert=gone.pem", "sslcert does not exist"),
        ("sslidentity=ca.pem&sslpassword=CANARY", "not a PKCS #12 file"),
    ],
)
def test_tls_is_not_given_up_for_a_mistake(query, expected):
    with pytest.raises(ConfigError, match=expected) as failure, libpq_address(f"{SERVER}?{query}", "here"):
        pass
    assert "CANARY" not in str(failure.value)


def test_strict_tls_with_a_client_identity_on_a_real_server(monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    trustme.CA().cert_pem.write_to_path("system.pem")
    client = authority.issue_cert("admin.example")
    key = serialization.load_pem_private_key(client.private_key_pem.bytes(), None)
    certificate = x509.load_pem_x509_certificate(client.cert_chain_pems[0].bytes())
    locked = serialization.BestAvailableEncryption(b"CANARY")
    Path("me.p12").write_bytes(pkcs12.serialize_key_and_certificates(None, key, certificate, None, locked))

    def outcome(query):
        monkeypatch.setenv("DB", f"{url}?{query}")
        try:
            with open_spend_table(Gateway(name="g", database_url_env="DB", retries=0), "DB", "here", Details([], [])):
                return "open"
        except SourceError as error:
            return str(error)

    with servers.real_postgres() as url, psycopg.connect(url, autocommit=True) as admin:
        assert "offers no TLS" in outcome("sslaccept=strict")
        folder = Path(admin.execute("show data_directory").fetchone()[0])
        for name in ("server.crt", "server.key"):
            (folder / name).touch(0o600)
            shutil.chown(folder / name, folder.stat().st_uid)
        pem = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes()
        (folder / "server.key").write_bytes(pem)
        (folder / "server.crt").write_bytes(pem + authority.cert_pem.bytes())
        (folder / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust clientcert=verify-ca\n")
        admin.execute("alter system set ssl = on")
        admin.execute("alter system set ssl_ca_file = 'server.crt'")
        admin.execute("select pg_reload_conf()")
        identity = "sslaccept=strict&sslidentity=me.p12&sslpassword=CANARY"
        servers.wait_until(lambda: outcome(f"{identity}&sslcert=ca.pem") == "open", "TLS")
        for query in (identity, "sslaccept=strict&sslcert=ca.pem"):
            assert "certificate is missing or not trusted" in outcome(query)
