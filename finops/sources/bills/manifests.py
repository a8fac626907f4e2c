"""Chooses the files of a FOCUS bill that count: those of AWS's and Azure's newest manifests, and those without one."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime

import msgspec

from finops.common.errors import SourceError
from finops.sources.bills.layouts import is_manifest, month_folder, run_time, written_day
from finops.sources.bills.listing import BillFile
from finops.sources.bills.members import ExportRun
from finops.store.digests import fingerprint

_COPY_AGAIN = "Copy the delivery again, or wait until it is whole."


class _Blob(msgspec.Struct, rename="camel"):
    blob_name: str
    byte_count: int | None = None
    data_row_count: int | None = None


class _ExportConfig(msgspec.Struct, rename="camel"):
    export_name: str = ""
    resource_id: str = ""
    type: str = "FocusCost"


class _RunInfo(msgspec.Struct, rename="camel"):
    submitted_time: datetime | None = None
    start_date: str = ""
    end_date: str = ""


class _Written(msgspec.Struct, rename="camel"):
    data_files: list[str] | None = None
    blobs: list[_Blob] | None = None
    data_row_count: int | None = None
    export_config: _ExportConfig = msgspec.field(default_factory=_ExportConfig)
    run_info: _RunInfo | None = None


class Part(msgspec.Struct):
    places: list[str]
    """The part may be at any of these places in our copy. The likeliest comes first."""
    size: int | None = None
    rows: int | None = None


@dataclass(frozen=True, eq=False)
class Manifest:
    name: str
    export: str
    """This is the same for all runs that restate each other."""
    run: ExportRun
    parts: list[Part]
    rows: int | None = None

    def files_among(self, files: dict[str, BillFile]) -> list[BillFile]:
        """Returns the file of each part, and refuses a delivery that is not whole. The keys are normalised names."""
        found = []
        for part in self.parts:
            file = next((files[place] for place in map(_normalised, part.places) if place in files), None)
            if file is None:
                raise SourceError(f"{self.name} lists {part.places[0]}, which is missing. {_COPY_AGAIN}")
            self._check(file.name, "bytes", part.size, file.size)
            if file in found:
                raise SourceError(f"{self.name} lists two parts named {file.name}. Copy the delivery with its folders.")
            found.append(file)
        return found

    def check_rows(self, rows: dict[str, int]) -> None:
        """`rows` has the name and the number of rows of each part, in order."""
        for part, (name, found) in zip(self.parts, rows.items(), strict=True):
            self._check(name, "rows", part.rows, found)
        self._check("the delivery", "rows", self.rows, sum(rows.values()))

    def _check(self, what: str, unit: str, listed: int | None, found: int) -> None:
        if listed not in (None, found):
            raise SourceError(f"{self.name} says that {what} has {listed} {unit}, and it has {found}. {_COPY_AGAIN}")


@dataclass(frozen=True)
class Choice:
    runs: dict[Manifest, list[BillFile]]
    without_manifest: list[BillFile]
    unlisted: dict[date, list[str]]
    """These files, by month, lie in a run's folder, but no manifest lists them and they are of no earlier run."""


def choose(files: list[BillFile], wants: Callable[[date], bool]) -> Choice:
    files = [file for file in files if not (folder := month_folder(file.name)) or any(map(wants, folder.months))]
    manifests = {file: one for file in files if is_manifest(file.name) and (one := _read_manifest(file))}
    by_name = {_normalised(file.name): file for file in files if file not in manifests}
    wanted = (one for one in _newest([*manifests.values()]) if not one.run.month or any(map(wants, one.run.months)))
    choice = Choice({one: one.files_among(by_name) for one in wanted}, [], defaultdict(list))
    listed = {_normalised(place) for one in manifests.values() for part in one.parts for place in part.places}
    owners = {
        _normalised(folder.path): manifest
        for manifest, parts in choice.runs.items()
        for name in (manifest.name, manifest.name.replace("metadata/", "data/"), *(file.name for file in parts))
        if (folder := month_folder(name))
    }
    for file in (file for name, file in by_name.items() if name not in listed):
        folder = month_folder(file.name)
        if not (folder and (owner := owners.get(_normalised(folder.path)))):
            choice.without_manifest.append(file)
            continue
        is_apart = all(file.folder != part.folder for part in choice.runs[owner])
        if not (is_apart and (run_time(file.name) or file.modified) < owner.run.time):
            choice.unlisted[folder.month].append(file.stored_name)
    return choice


def _read_manifest(file: BillFile) -> Manifest | None:
    """Returns None if the file is neither vendor's manifest."""
    written = file.read_json(msgspec.json.Decoder(_Written, strict=False).decode, "a manifest of AWS or Azure")
    if written.data_files is not None:
        return _of_aws(file, list(dict.fromkeys(written.data_files)))
    if written.blobs is not None or (written.run_info and written.data_row_count == 0):
        return _of_azure(file, written)
    return None


def _of_aws(file: BillFile, addresses: list[str]) -> Manifest:
    own = month_folder(file.name)
    folder = own or next(filter(None, map(month_folder, addresses)), None)
    root = re.sub(r"(metadata/)?[^/]*$", "", own.path, count=1, flags=re.I) if own else _beside(file, "")
    parts = []
    for address in addresses:
        place = month_folder(address)
        tail = address[place.path.rfind("/") + 1 :] if place else address.rpartition("/")[2]
        parts.append(Part([f"{root}data/{tail}", root + tail, _beside(file, address.rpartition("/")[2]), address]))
    # The manifest itself has no time.
    time = next(filter(None, map(run_time, [*addresses, file.name])), file.modified)
    month = folder.month if folder else None
    return Manifest(file.name, f"{root}{file.name.rpartition('/')[2]} {month}", ExportRun(time, month), parts)


def _of_azure(file: BillFile, written: _Written) -> Manifest:
    config, run = written.export_config, written.run_info or _RunInfo()
    if config.type.lower() != "focuscost":
        raise SourceError(
            f"{file.name} is of an export of the type {config.type[:40]}, which is no FOCUS bill. "
            "Create an export of 'Cost and usage details (FOCUS)', and narrow `files` to it."
        )
    blobs = {blob.blob_name: blob for blob in written.blobs or []}
    own = month_folder(file.name)
    folder = own or next(filter(None, map(month_folder, blobs)), None)
    month = folder.month if folder else None
    if start := re.match(r"(2\d{3})-(0[1-9]|1[0-2])-\d\d", run.start_date):
        month = date(int(start[1]), int(start[2]), 1)
    export = (own.path.rpartition("/")[0] if own else config.export_name) + " " + config.resource_id.lower()
    time = run.submitted_time or run_time(file.name) or file.modified
    parts = [
        Part([_beside(file, name.rpartition("/")[2])], blob.byte_count, blob.data_row_count)
        for name, blob in blobs.items()
    ]
    time = time.replace(tzinfo=time.tzinfo or UTC)
    first = written_day(run.start_date) or month
    last = written_day(run.end_date) or (folder and folder.last_day)
    period = (first, last) if first and last else None
    scope = config.resource_id.lower().partition("/providers/microsoft.costmanagement/")[0]
    noted = ExportRun(time, month, period, fingerprint(scope)[:16])
    return Manifest(file.name, f"{export} {start[0] if start else month}", noted, parts, written.data_row_count)


def _beside(file: BillFile, name: str) -> str:
    return file.name[: file.name.rfind("/") + 1] + name


def _newest(manifests: list[Manifest]) -> list[Manifest]:
    """Keeps each export's newest manifest. A run that is empty or ends earlier does not outdate the one before."""
    chosen: list[Manifest] = []
    last_days: dict[str, date] = {}
    for one in sorted(manifests, key=lambda one: (one.run.time, one.name), reverse=True):
        last = date.min if one.rows == 0 or not one.parts else one.run.period[1] if one.run.period else date.max
        if one.export not in last_days or last > last_days[one.export]:
            chosen.insert(0, one)
            last_days[one.export] = last
    return chosen


def _normalised(name: str) -> str:
    """AWS writes its partition in either case."""
    return re.sub("billing_period=", "BILLING_PERIOD=", name, flags=re.I)
