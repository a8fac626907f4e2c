"""GPU nodes and their pods, as either Kubernetes source shows them. A card costs 1 an hour."""

from tests.support.estate import ENGINE, near
from tests.support.kubernetes import scrape, scraped_node, scraped_pod, spelled

STEP = 900
REQUESTS = "kube_pod_container_resource_requests"


class GpuCluster:
    """Each node is a `box` of 4 cards with a class of its own. Times are whole hours."""

    def __init__(self, estate, name, source):
        self.estate, self.name, self.is_opencost = estate, name, source == "opencost"
        self.where = {"cluster": name, "step": STEP}
        if name != estate.cluster["name"]:
            estate.add_cluster(name)
        estate.nodes = [row for row in estate.nodes if not row.startswith("c1,n1,box,")]

    def node(self, name, capacity=None, labels=None, **of_class):
        estate, labels = self.estate, {spelled(key): str(value) for key, value in (labels or {}).items()}
        estate.hardware["classes"][name] = estate.hardware["classes"]["box"] | of_class
        estate.nodes.append(f"{self.name},{name},{name},lab,2026-01-01,,,")
        if not self.is_opencost:
            scraped_node(estate, name, capacity=capacity or {"pods": 110}, labels=labels, **self.where)
            self.pod(f"agent-{name}", name, owner=("DaemonSet", f"agent-{name}"))
            return
        agent = {"node": name, "namespace": "agents", "pod": f"agent-{name}", "container": "main"}
        raw = {"properties": agent | {"controllerKind": "daemonset"}}
        estate.pod(f"agent-{name}", node=name, cluster=self.name, raw=raw)
        count = labels.get("nvidia_com_gpu_count", 0) if "nvidia_com_gpu_replicas" in labels else None
        estate.extra_assets[name] = {"type": "Node", "properties": {"name": name}, "labels": labels, "minutes": 60} | {
            "gpuCount": int(count or (capacity or {}).get("nvidia.com/gpu", 0))
        }
        for resource, amount in (capacity or {}).items():
            self.series("kube_node_status_capacity", amount, node=name, resource=spelled(resource))

    def pod(self, name, node, requests=None, *, hours=(0, 24), annotations=None, **held):
        requests = requests or {}
        if not self.is_opencost:
            held |= {"requests": requests, "annotations": annotations, **self.where}
            scraped_pod(self.estate, name, node=node, hours=hours, cores=0.01, **held)
            return
        gpus = requests.get("nvidia.com/gpu", 0)
        self.estate.pod(name, node=node, cluster=self.name, hours=range(*hours), gpus=gpus, **held)
        pod = {"namespace": held.get("namespace", name), "pod": name, "hours": hours}
        for resource, amount in requests.items():
            self.series(REQUESTS, amount, node=node, container="main", resource=spelled(resource), **pod)
        if annotations:
            notes = {f"annotation_{spelled(key)}": value for key, value in annotations.items()}
            self.series("kube_pod_annotations", 1, **notes, **pod)

    def series(self, metric, value, *, hours=(0, 24), **labels):
        scrape(self.estate, metric, labels, value, hours=hours, **self.where)

    def dcgm(self, node, card, value=0, pod=None, *, hours=(0, 24), metric=ENGINE, **labels):
        self.estate.dcgm(value, pod=pod, node=node, card=card, metric=metric, labels=labels, hours=hours, **self.where)

    def amd(self, node, card, metric, value, pod=None, **labels):
        device = {
            "hostname": f"{node}.example",
            "gpu_id": str(card),
            "serial_number": f"69-{node}-{card}",
            "job": "amd",
        }
        holder = {"namespace": pod, "pod": pod, "container": pod and "main"}
        self.series(metric, value, **device | {"gpu_partition_id": "0"} | holder | labels)


class BothSources:
    """The same cluster twice in one estate: `c1` with OpenCost, and `c2` with Prometheus alone."""

    def __init__(self, estate):
        self.estate = estate
        self.clusters = [GpuCluster(estate, "c1", "opencost"), GpuCluster(estate, "c2", "prometheus")]

    def __getattr__(self, name):
        return lambda *arguments, **options: [getattr(one, name)(*arguments, **options) for one in self.clusters]

    def _same(self, query):
        """The query gives a cluster, a key and a value."""
        rows = self.estate.sql(query)
        first, second = ({key: value for cluster, key, value in rows if cluster == name} for name in ("c1", "c2"))
        assert first == near(second)
        return first

    def by_workload(self, column="hours"):
        query = f"select cluster, workload, sum({column}) as total from workload_cost where resource = 'gpu'"
        return self._same(f"{query} group by 1, 2 having total is not null")

    def unobserved(self):
        query = "select cluster, node, sum(unobserved_hours) as hours from resource_hour where resource = 'gpu'"
        return self._same(f"{query} group by 1, 2 having hours > 0")

    def findings(self, code, column="amount"):
        """By node."""
        parts = "split_part(subject, '/', 1), split_part(subject, '/', 2)"
        return self._same(f"select {parts}, {column} from day_finding where code = '{code}'")

    def says(self, code, node, words):
        return self.findings(code, f"contains(message, '{words}')::int")[node]
