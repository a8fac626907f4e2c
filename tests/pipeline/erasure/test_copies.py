"""An erasure reaches a real SeaweedFS with versioning, and a real PostgreSQL."""

import re
import shutil

import boto3
import pytest
import trustme

from tests.support import servers
from tests.support.erasure import NAME, text_of, with_a_person
from tests.support.month_end import done
from tests.support.postgres import published_to_postgres

KEYS = {"S3_ACCESS": "access", "S3_SECRET": "secret"}
HER = re.compile("zofia|quillfeather", re.I)


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    authority, folder = trustme.CA(), tmp_path / "s3"
    folder.mkdir()
    authority.cert_pem.write_to_path(ca_file := str(folder / "ca.pem"))
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)
    with servers.real_seaweedfs(folder, authority.issue_cert("127.0.0.1"), *KEYS.values()) as endpoint:
        session = boto3.Session(*KEYS.values(), region_name="us-east-1")
        made = session.resource("s3", endpoint_url=endpoint, verify=ca_file).create_bucket(Bucket="costs")
        yield made, {"endpoint": endpoint, "ca_file": ca_file, "bucket": "costs", "prefix": "p"}


def in_bucket(bucket):
    """The keys of which any version, or the mark of a deletion, has the name."""
    versions = [(one.key, one.get()["Body"].read() if one.size else b"") for one in bucket.object_versions.all()]
    return {key for key, content in versions if HER.search(text_of(key, content))}


def in_files_of(database):
    """The tables whose files have the name, in a live row or a dead one."""
    database.sql("checkpoint")
    query = "select relname, pg_read_binary_file(pg_relation_filepath(oid)) from pg_class"
    query += " where relnamespace = 'finops'::regnamespace and relkind = 'r'"
    return {name for name, content in database.sql(query) if HER.search(content.decode("latin-1"))}


def test_no_copy_keeps_the_name_and_each_still_guards_its_close(built_once, tmp_path, bucket):
    estate, (bucket, s3) = built_once(with_a_person).copy_to(tmp_path / "lived"), bucket
    estate.settings["s3"] = s3 | {"access_key_env": "S3_ACCESS", "secret_key_env": "S3_SECRET"}
    estate.settings["postgres"] = {"url_env": "FINOPS_POSTGRES"}
    estate.write()
    # Only the bucket has this month, from before `start`. It was uploaded before versioning was turned on.
    for name in ("manifest.json", "focus.csv", "focus.parquet"):
        bucket.upload_file(estate.root / "focus_exports/2026-03" / name, f"p/2025-12/{name}")
    bucket.Versioning().enable()
    bucket.put_object(Key="p/theirs.txt", Body=NAME.encode())
    with published_to_postgres(estate, {}) as database:
        assert estate.cli_run("--offline", first="2026-04-01").code == 0
        done(estate, "export", "--to", "parquet", elsewhere := tmp_path / "elsewhere")
        backup, teams = estate.copy_to(tmp_path / "backup"), database.teams("admin")
        assert {"p/2025-12/focus.csv", "p/2026-03/focus.parquet", "p/2026-04/teams/b/showback.xlsx"} < in_bucket(bucket)
        assert {"workload_cost", "focus", "custom_pods"} < in_files_of(database)

        done(estate, "erase", NAME, "--yes")
        assert (in_bucket(bucket), in_files_of(database), database.teams("admin")) == ({"p/theirs.txt"}, set(), teams)
        assert not HER.search(repr(database.sql("select pg_stats::text from pg_stats where schemaname = 'finops'")))
        assert b"erased_at" in bucket.Object("p/2025-12/manifest.json").get()["Body"].read()
        done(estate, "export", "--to", "parquet", elsewhere)
        assert not any(HER.search(text_of("", path.read_bytes())) for path in elsewhere.iterdir())

        # A backup from before must not bring the name back, and a workspace that lost the close must not replace it.
        for name in ("data/closed", "focus_exports", "data/finops.duckdb"):
            shutil.move(estate.root / name, tmp_path / name.replace("/", "-"))
        for other in (backup, estate):
            outcome = other.cli_run("--offline", first="2026-04-01")
            assert (outcome.code, outcome.err.count("has a close of 2026-03 that this workspace has not")) == (1, 2)
