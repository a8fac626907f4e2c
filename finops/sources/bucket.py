"""Reads and writes an S3-compatible bucket, with errors that never repeat a key. It needs the extra `s3`."""

import mimetypes
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import boto3
import botocore.session
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, SSLError

from finops.common.errors import ConfigError, SourceError
from finops.config.operation import S3Server
from finops.config.workspace import Workspace
from finops.sources.http import secret_from_environment, trusted_certificates

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_TRANSFER = TransferConfig(use_threads=False, preferred_transfer_client="classic")
# For each of these settings: its key in the AWS config file, its environment variable, its default and its type.
_NO_AMBIENT_SETTINGS = {
    "profile": (None, None, None, None),
    "config_file": (None, None, os.devnull, None),
    "credentials_file": (None, None, os.devnull, None),
}


class Version(NamedTuple):
    name: str
    id: str
    etag: str
    """It is empty for the mark that a deletion leaves."""


class Bucket:
    """Names are relative to the prefix."""

    def __init__(self, client: "S3Client", name: str, prefix: str) -> None:
        self._client, self._name, self._prefix = client, name, prefix

    def objects(self, start: str) -> Iterator[tuple[str, str, int, datetime]]:
        """Yields the name, ETag, size and time of each object whose name begins with `start`."""
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=self._prefix + start)
        for one in (one for page in pages for one in page.get("Contents", [])):
            # Some servers list their folders.
            if one["Key"][-1] != "/":
                yield one["Key"].removeprefix(self._prefix), one["ETag"].strip('"'), one["Size"], one["LastModified"]

    def etags(self, folder: str) -> dict[str, str]:
        """Returns the ETag of each object below the folder, by its path within it."""
        return {name.removeprefix(f"{folder}/"): etag for name, etag, _, _ in self.objects(f"{folder}/")}

    def download(self, name: str, etag: str, path: Path) -> None:
        """Downloads the version that was listed, so that two deliveries cannot mix."""
        found = self._client.get_object(Bucket=self._name, Key=self._prefix + name, IfMatch=f'"{etag}"')
        with closing(found["Body"]) as body, path.open("wb") as file:
            shutil.copyfileobj(body, file, 2**20)

    def versions(self, start: str) -> Iterator[Version]:
        """Yields each version of the objects whose names begin with `start`. Without versioning, each has one."""
        pages = self._client.get_paginator("list_object_versions")
        for page in pages.paginate(Bucket=self._name, Prefix=self._prefix + start):
            for one in (*page.get("Versions", []), *page.get("DeleteMarkers", [])):
                etag = str(one.get("ETag", "")).strip('"')
                yield Version(one["Key"].removeprefix(self._prefix), one["VersionId"], etag)

    def download_version(self, version: Version, path: Path) -> None:
        with path.open("wb") as file:
            chosen = {"VersionId": version.id}
            self._client.download_fileobj(self._name, self._prefix + version.name, file, chosen, Config=_TRANSFER)

    def remove_version(self, version: Version) -> None:
        self._client.delete_object(Bucket=self._name, Key=self._prefix + version.name, VersionId=version.id)

    def read(self, name: str) -> bytes:
        return self._client.get_object(Bucket=self._name, Key=self._prefix + name)["Body"].read()

    def checksum(self, name: str) -> str | None:
        """Returns the SHA-256 that was given to `upload`."""
        metadata = self._client.head_object(Bucket=self._name, Key=self._prefix + name)["Metadata"]
        return next((value for key, value in metadata.items() if key.lower() == "sha256"), None)

    def upload(self, name: str, path: Path, checksum: str) -> None:
        kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        extra = {"ContentType": kind, "Metadata": {"sha256": checksum}}
        with path.open("rb") as file:
            self._client.upload_fileobj(file, self._name, self._prefix + name, extra, Config=_TRANSFER)

    def write_json(self, name: str, content: bytes) -> None:
        self._client.put_object(
            Bucket=self._name, Key=self._prefix + name, Body=content, ContentType="application/json"
        )

    def remove(self, name: str) -> None:
        self._client.delete_object(Bucket=self._name, Key=self._prefix + name)


@contextmanager
def open_bucket(
    workspace: Workspace, settings: S3Server, name: str, prefix: str = "", *, bill: str | None = None
) -> Iterator[Bucket]:
    """Opens the bucket of the exports or, if `bill` names one, that of a bill."""
    place = f"{f'bill {bill}: ' if bill else ''}s3 ({settings.endpoint}/{name})"
    try:
        with closing(_connect(workspace, settings, place)) as client:
            yield Bucket(client, name, prefix)
    except ClientError as error:
        problem = _refusal(error, settings, is_for_bill=bool(bill))
    except SSLError:
        problem = "has no certificate that is trusted. Name its CA in ca_file, and check that it serves https."
    except BotoCoreError as error:
        problem = f"cannot be reached ({type(error).__name__}). Check endpoint and the server."
    else:
        return
    outcome = "" if bill else " The local exports are published, and the next run uploads them."
    raise SourceError(f"{place} {problem}{outcome}")


def _connect(workspace: Workspace, settings: S3Server, place: str) -> "S3Client":
    access_key, secret_key = (_key(name, place) for name in (settings.access_key_env, settings.secret_key_env))
    trusted_certificates(workspace, settings.ca_file, place)
    config = Config(
        # The mode `auto`, which a variable could ask for, queries the instance metadata.
        defaults_mode="standard",  # type: ignore[arg-type]
        signature_version="s3v4",
        s3={"addressing_style": "path", "payload_signing_enabled": True},
        # Many servers lack AWS's newer checksums. The signature covers the content.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        connect_timeout=min(settings.timeout_seconds, 10),
        read_timeout=settings.timeout_seconds,
        retries={"mode": "standard", "total_max_attempts": settings.retries + 1},
    )
    return boto3.Session(botocore_session=botocore.session.Session(_NO_AMBIENT_SETTINGS)).client(
        "s3",
        endpoint_url=settings.endpoint,
        region_name=settings.region,
        aws_access_key_id=access_key,
        aws_secret_access_key=secret_key,
        verify=str(workspace.path(settings.ca_file)) if settings.ca_file else True,
        config=config,
    )


def _key(variable: str, place: str) -> str:
    key = secret_from_environment(variable, place)
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{place}: the value of {variable} is not one line of ASCII. Set it again.")
    return key


def _refusal(error: ClientError, settings: S3Server, *, is_for_bill: bool) -> str:
    """The server's own words are left out: they can quote the access key."""
    code = error.response.get("Error", {}).get("Code") or ""
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    said = f"HTTP {status}" + (f", {code}" if re.fullmatch(r"([A-Z][a-z]+){1,8}", code) else "")
    if code == "NoSuchBucket":
        return f"has no such bucket. {'Mend `files`' if is_for_bill else 'Create it, or mend `bucket`'}."
    if is_for_bill and code in ("PreconditionFailed", "NoSuchKey"):
        return "got a new delivery while it was being read. Run again."
    if code == "RequestTimeTooSkewed":
        return "has another time than this machine. Set the clocks."
    if status in (401, 403):
        return (
            f"refused the key ({said}). Check {settings.access_key_env} and {settings.secret_key_env}, "
            f"and that the key may {'list and read' if is_for_bill else 'list, read, write and delete'} there."
        )
    return f"answered {said}. Check endpoint and region, and the server's log and free space."
