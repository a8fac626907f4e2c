"""This module gives the usage stage what it needs of the settings and the register. That has no price and no team."""

from datetime import date
from typing import Any

from finops.config.hardware import NodeClass, Service, StoragePool
from finops.config.node_shape import NodeShape
from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.config.workspace import Workspace
from finops.engine.database import Rows


def usage_inputs(workspace: Workspace, day: date, finished_hours: int = 24) -> dict[str, Rows]:
    settings = workspace.settings
    models = [model for model in settings.models if model.applies_on(day) and model.engine_metrics]
    # Dimensions that only pods have are no reason to read the inputs again.
    dimensions = settings.dimensions if any(one.is_for_requests for one in settings.dimensions) else []
    return {
        "usage_day": [
            {
                "day": day,
                "finished_hours": finished_hours,
                "has_tag_rules": any(rule.gateway_tag for rule in settings.teams.rules),
                "idle_below": settings.waste.idle_below,
                "idle_minutes": settings.waste.idle_minutes,
                "tag_prefixes": [one.gateway_tag for one in dimensions],
                "request_fields": [one.gateway_field for one in dimensions],
            }
        ],
        "cluster_source": [
            {
                "cluster": cluster.name,
                "is_read": cluster.applies_on(day),
                "pod_source": cluster.pod_source(day),
                "counts_only_plain_gpus": cluster.pod_source(day) == "opencost",
                "has_slurm": cluster.slurm is not None,
                "are_gpus_tracked": bool(cluster.slurm and cluster.slurm.gpus_tracked),
                "has_prometheus": cluster.prometheus is not None,
                "node_label": cluster.prometheus.node_label if cluster.prometheus else "node",
                "ignore_nodes": cluster.ignore_nodes,
            }
            for cluster in settings.clusters
        ],
        "engine_selector": [
            {"rank": rank, "model": model.name, "label_key": key, "globs": globs}
            for rank, model in enumerate(models)
            for key, globs in model.engine_metrics.items()
        ],
        **node_sizes(workspace.price_book, day),
    }


def node_sizes(book: PriceBook, day: date) -> dict[str, Rows]:
    """Returns the nodes that the price book knows, and what they have."""
    return {
        "registered_size": [
            _size(equipment, one, day) | {"node_id": number}
            for number, one in enumerate(book.placements_on(day))
            if not isinstance(equipment := book.equipment(one), Service)
        ],
        "rented_rule": [
            {
                "rule": number,
                "cluster": rule.cluster,
                "node_class": rule.node_class,
                "node_globs": rule.node_globs,
                "label_globs": [{"name": key, "globs": globs} for key, globs in rule.label_globs],
                **_shape(book.hardware.rented_classes[rule.node_class]),
            }
            for number, rule in enumerate(book.rented_on(day))
        ],
    }


def _size(equipment: NodeClass | StoragePool, placement: Placement, day: date) -> dict[str, Any]:
    row = {"cluster": placement.cluster, "node": placement.node, "is_in_service": placement.is_in_service(day)}
    if isinstance(equipment, StoragePool):
        return row | {"storage_gib": equipment.capacity_gib, "storage_classes": equipment.storage_classes}
    return row | {"node_class": placement.node_class} | _shape(equipment)


def _shape(shape: NodeShape) -> dict[str, Any]:
    row = {field: getattr(shape, field) for field in ("gpu_model", "gpus", "cpu_cores", "ram_gib", "mig_slices")}
    if sizes := shape.resource_cards():
        row["gpu_resources"] = [{"resource": name, "cards": cards} for name, cards in sorted(sizes.items())]
    if sharing := shape.sharing:
        row |= {"replicas": sharing.replicas, "mig_profile": sharing.mig_profile}
    return row
