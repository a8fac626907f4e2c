"""The doctor says what a cluster lacks to show health and waiting."""

from tests.support.capacity import Story
from tests.support.estate import DAY
from tests.support.kubernetes import scrape, scraped_node, scraped_pod
from tests.support.slurm import job, use_slurm


def advice(estate):
    estate.write()
    shown = estate.cli("doctor", "--day", DAY).out
    return " ".join(shown.partition("Health and waiting")[2].partition("\n\n")[0].split())


def test_slurm(estate):
    use_slurm(estate, job(1))
    said = advice(estate)
    assert all(words in said for words in ("event_files", "reservation_files", "lacks Eligible or ReqTRES"))
    story = Story(estate, "slurm")
    story.run("a", 1, 0, 1)
    assert advice(story.told()) == "ok c1 shows which nodes are down, and which work waits."
    (estate.root / f"events/{DAY}.txt").unlink()
    assert "No file of that day matches events/" in advice(estate)


def test_kubernetes(estate):
    estate.settings["policy"] = {"waive": "node_failed"}
    scraped_node(estate)
    scraped_pod(estate, "job", gpus=1)
    scrape(estate, "kueue_pending_workloads", {"cluster_queue": "main", "status": "active"})
    said = advice(estate)
    lacking = "kube_node_status_condition", "kube_pod_created", "enableClusterQueueResources", "is not refunded"
    assert all(words in said for words in (*lacking, "the queues of Kueue"))
    assert "kube_pod_status_phase" not in said
