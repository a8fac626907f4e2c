"""A day that a source cannot give is booked as unobserved, so that it does not hold up the other days."""

from datetime import date

from finops.common.days import DAY, days_between, today
from finops.config.workspace import Workspace
from finops.sources.kinds import Feed, holdings_feeds
from finops.store.data_folder import DataFolder

_LONGEST_LOSS = 31 * DAY


def is_lost(workspace: Workspace, data: DataFolder, cluster: str, day: date) -> bool:
    feeds = holdings_feeds(workspace.settings, cluster, day)
    if _was_added_later(workspace, data, cluster, day):
        return all(_has_later_day(data, feed, day, today()) for feed in feeds)
    return all(_has_lost(workspace, data, feed, day) for feed in feeds)


def _was_added_later(workspace: Workspace, data: DataFolder, cluster: str, day: date) -> bool:
    """Tells whether the day was run without this cluster. It says no if another has gone since, as in a rename."""
    sources = data.day_records.most_seen(day)
    seen = [source.partition("/") for source, (share, _) in sources.items() if share]
    clusters_seen = {name for kind, _, name in seen if kind not in ("gateway", "bill", "meter")}
    return bool(sources) and clusters_seen <= {one.name for one in workspace.settings.clusters} - {cluster}


def _has_lost(workspace: Workspace, data: DataFolder, feed: Feed, day: date) -> bool:
    """Tells whether the source was asked for the day, and gave only a later one."""
    settings = workspace.settings
    # A file that is missing from an old range is more likely misplaced, and someone is there to be told.
    if feed.source.files and day < today() - DAY * settings.schedule.lookback_days:
        return False
    if feed.partitions(data, day)[0].stored() is None:
        return False
    # Without `start`, days long before any data are more likely a typing error.
    last = today() if settings.start else min(today(), day + _LONGEST_LOSS)
    return _has_later_day(data, feed, day, last)


def _has_later_day(data: DataFolder, feed: Feed, day: date, last: date) -> bool:
    """A source that gave a later day is neither down nor mistyped."""
    return any(feed.partitions(data, later)[0].has_rows() for later in days_between(day + DAY, last))
