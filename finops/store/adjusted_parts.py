"""Records what each part of an open month's cost was when an adjustment for it was first booked.

Nothing else tells a true-up that is still needed from one whose difference has since been mended.
"""

from decimal import Decimal

import msgspec

from finops.store.atomic import read_notes, write_atomically
from finops.store.data_folder import DataFolder

_FILE = "inputs/adjusted_parts.json"


class AdjustedPart(msgspec.Struct):
    """Its amounts are keyed by site or vendor, or by an empty text if they have neither."""

    days: int
    adjusted: dict[str, str]
    """Each value is a fingerprint of the adjustments."""
    modelled: dict[str, Decimal]

    def following(self, earlier: "AdjustedPart | None") -> "AdjustedPart":
        """Returns this record with the `earlier` costs of each site or vendor whose adjustments are unchanged."""
        if not earlier or earlier.days != self.days:
            return self
        changed = {origin for origin, _ in self.adjusted.items() ^ earlier.adjusted.items()}
        kept = {origin: cost for origin, cost in earlier.modelled.items() if origin not in changed}
        renewed = {origin: cost for origin, cost in self.modelled.items() if origin in changed}
        return self if "" in changed else AdjustedPart(self.days, self.adjusted, kept | renewed)


def adjusted_parts(data: DataFolder) -> dict[str, dict[str, AdjustedPart]]:
    """Returns the record by month and part."""
    return read_notes(data.root / _FILE, dict[str, AdjustedPart])


def note_adjusted_parts(data: DataFolder, month: str, parts: dict[str, AdjustedPart]) -> bool:
    """Returns whether the record has changed. Call with the workspace lock held."""
    months = adjusted_parts(data)
    earlier = months.get(month, {})
    months[month] = {part: one.following(earlier.get(part)) for part, one in parts.items()}
    if months[month] != earlier:
        write_atomically(data.root / _FILE, msgspec.json.encode(months))
    return months[month] != earlier
