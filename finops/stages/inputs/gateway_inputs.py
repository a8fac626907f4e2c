"""What the latest fetch of each gateway noted beside its requests."""

import json

from finops.engine.database import Rows
from finops.stages.stored_day import StoredDay


def gateway_inputs(stored: StoredDay) -> dict[str, Rows]:
    sources: Rows = []
    tallies: Rows = []
    for log in (partition for partition in stored.expected if partition.dataset == "request"):
        held = stored.found.get(log)
        notes = held.notes if held else {}
        malformed = int(notes.get("malformed_lines", 0))
        sources.append(
            {
                "gateway": log.source,
                "is_present": held is not None and held.has_day,
                "malformed_lines": malformed,
                "malformed_places": notes.get("malformed_places"),
                "unfound_fields": notes.get("unfound_fields"),
                "hours_seen": int(notes.get("hours_seen", 0)),
            }
        )
        # Up to 0.2.0, only the malformed records were counted.
        counted = [{"outcome": "malformed", "requests": malformed}] if malformed else []
        tallies += [
            row | {"gateway": log.source} for row in (json.loads(notes["tally"]) if "tally" in notes else counted)
        ]
    return {"gateway_source": sources, "gateway_tally": tallies}
