"""sacctmgr's lists of events and reservations, as people save them and as they go wrong."""

import codecs
import gzip

import pytest

from finops.common.errors import SourceError
from tests.support.capacity import EVENTS, event, queued, use_slurm_in_full
from tests.support.estate import DAY, stamp

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

WHOLE = EVENTS + event("n1", 14, 16) + event("n1", 20, None, "DOWN*", 2049)
DOWN = "select gpu_hours from gpu_time where state = 'down'"
LOCAL = f"NodeName|TimeStart|TimeEnd|State\nn1|{stamp(14)[:-1]}|{stamp(20)[:-1]}|DRAIN\n"


@pytest.mark.parametrize(
    "content",
    [
        WHOLE.replace("\n", "|\n"),
        WHOLE.replace("\n", "\r\n") + "\r\n",
        codecs.BOM_UTF8 + WHOLE.encode(),
        WHOLE.encode("utf-16"),
        WHOLE.replace("CANARY", "défaut").encode("cp1252"),
        gzip.compress(WHOLE.encode(), mtime=0),
        WHOLE + WHOLE,
        LOCAL,
    ],
    ids=["bars", "crlf", "bom", "utf-16", "cp1252", "gzip", "twice", "text times"],
)
def test_a_file_as_it_is_saved(estate, content):
    use_slurm_in_full(estate, queued(1))
    estate.put(f"events/{DAY}.txt", content)
    assert estate.run().one(DOWN) == 24


def test_a_bad_file_gets_one_message_and_loses_nothing(estate):
    use_slurm_in_full(estate, queued(1))
    estate.put(f"events/{DAY}.txt", WHOLE)
    estate.run()
    faults = {
        WHOLE[:-4]: "line 3.*cut off",
        WHOLE[:-45] + "\n": "line 3",
        "": "empty",
        "sacctmgr: error: Problem talking to the database\n": "Save it again",
        WHOLE.replace("TimeEnd", "Duration"): "lacks the columns TimeEnd",
        EVENTS + event("n1", 1, 2).replace("|17", "|x", 1): "line 2.*TimeStart",
        EVENTS + event("n[1-99999999]", 1, 2): "line 2.*NodeName",
    }
    for content, words in faults.items():
        estate.put(f"events/{DAY}.txt", content)
        with pytest.raises(SourceError, match=f"events/{DAY}.txt.*{words}") as refusal:
            estate.run()
        assert "sacctmgr --parsable2 show event" in str(refusal.value)
        assert "CANARY" not in str(refusal.value)
    assert estate.run(offline=True).one(DOWN) == 24


def test_a_later_answer_closes_an_event_and_a_purged_one_forgets_none(estate):
    use_slurm_in_full(estate, queued(1), events=[event("n1", 14, None)])
    assert estate.run().one(DOWN) == 40
    use_slurm_in_full(estate, queued(1), events=[event("n1", 14, 15)])
    assert estate.run().one(DOWN) == 4
    use_slurm_in_full(estate, queued(1))
    assert estate.run().one(DOWN) == 4
