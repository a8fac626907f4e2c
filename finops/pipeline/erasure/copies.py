"""Takes a name out of what updating the copies leaves behind."""

from fnmatch import fnmatchcase
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from finops.common.progress import counted
from finops.config.workspace import Workspace
from finops.engine.database import quote_name
from finops.pipeline.erasure.files import Files
from finops.pipeline.erasure.seals import seal, with_new_exports
from finops.publish import mirror as s3
from finops.publish.bi.parquet import export_parquet
from finops.showback.links import ALL_MONTHS
from finops.store.closed import MANIFEST, ClosedMonth
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.digests import files_below
from finops.store.erased.rows import parquet_notes

_STARTS = "2", f"{ALL_MONTHS}/"
"""The names of the months and of their indexes begin with these."""


def erase_in_bucket(workspace: Workspace, files: Files) -> str:
    """Call it once the bucket is up to date. The mirror never removes what only the bucket has, nor older versions."""
    with s3.open_mirror(workspace) as mirror, mirror.data.lock():
        bucket = mirror.bucket
        months = {name.partition("/")[0] for name, *_ in bucket.objects("2")}
        for month in sorted(one for one in months if fnmatchcase(one, MONTH_FOLDERS)):
            if not files_below(workspace.exports_dir / month):
                _erase_remote(mirror, files, month)
        _erase_remote(mirror, files, ALL_MONTHS)
        versions = [one for start in _STARTS for one in bucket.versions(start) if _is_ours(one.name)]
        # SeaweedFS calls an object from before versioning the latest for good, so the ETags decide.
        current = {name: etag for start in _STARTS for name, etag, *_ in bucket.objects(start)}
        removed = 0
        for version in counted(versions, "versions in S3"):
            is_held = files.eraser.changes(version.name)
            if not is_held and version.etag not in ("", current.get(version.name)):
                bucket.download_version(version, path := files.engine.scratch / f"version{Path(version.name).suffix}")
                is_held = files.holds(path)
            if is_held:
                bucket.remove_version(version)
                removed += 1
    return f"{mirror.changes.location}: {removed:,} objects and older versions with the name were removed."


def _is_ours(name: str) -> bool:
    return name.startswith(f"{ALL_MONTHS}/") or fnmatchcase(name, f"{MONTH_FOLDERS}/*")


def _erase_remote(mirror: s3.Mirror, files: Files, name: str) -> None:
    """Erases the name in the objects of a folder that the workspace lacks, and seals a closed month anew."""
    own = {*files_below(mirror.workspace.exports_dir / name), s3.MANIFEST, s3.INDEX_RECORD}
    with files.engine.apart() as engine:
        folder = engine.scratch
        for key, etag in mirror.bucket.etags(name).items():
            if key not in own and (folder / key).resolve().is_relative_to(folder.resolve()):
                (folder / key).parent.mkdir(parents=True, exist_ok=True)
                mirror.bucket.download(f"{name}/{key}", etag, folder / key)
        closed = ClosedMonth.read(folder) if (folder / MANIFEST).exists() else None
        changed = [one for one in files.erase_folder(folder) if one != MANIFEST]
        if changed:
            if closed:
                seal(with_new_exports(files, closed.close, folder, changed), closed.seal, len(changed), folder)
            mirror.mirror_folder(name, files_below(folder), frozen={})


def vacuum_postgres(workspace: Workspace) -> str:
    """Call it once the database is up to date. Deleted rows stay in a table's file, and in its statistics."""
    from finops.publish.bi.database import open_database
    from finops.publish.bi.layout import held_custom_tables, our_tables

    assert workspace.settings.postgres
    with open_database(workspace.settings.postgres) as database:
        with database.transaction():
            tables = [*our_tables(database), *held_custom_tables(database)]
        # Readers queue behind whoever waits for a table.
        database.execute("set lock_timeout = '30s'")
        for name in counted(tables, "tables rewritten in PostgreSQL"):
            database.execute(f"vacuum (full, analyze) {database.name_of(quote_name(name))}")
    return f"PostgreSQL: {len(tables)} tables were rewritten without their deleted rows."


def is_export(path: Path) -> bool:
    """Tells whether the file is one of those that `finops export` has written for BI."""
    is_beside = path.suffix == ".parquet" and path.with_name("team_cost.parquet").exists()
    return is_beside and "finops_table" in parquet_notes(path)


def export_again(workspace: Workspace, holders: list[Path]) -> list[Path]:
    """Renews the Parquet files for BI among the holders, and returns their folders."""
    marked = {path.parent for path in holders if is_export(path)}
    for folder in sorted(marked):
        export_parquet(workspace, folder, doubles=_has_doubles(folder))
    return sorted(marked)


def _has_doubles(folder: Path) -> bool:
    with (folder / "team_cost.parquet").open("rb") as file:
        return bool(pa.types.is_floating(pq.read_schema(file).field("total_cost").type))
