resource_not_priced:
  severity: error
  meaning: A node has GPUs and its class has none, or it has more cards than its class, all day or while they are held. Its prices cannot be right, so its cost is unobserved.
  cure: Give the node its right class, or mend the class's `gpus`. For a resource that is no GPU, give it 0 in `gpu_resources`.
device_unknown:
  severity: info
  meaning: $Pods asked for a device whose name does not say what it is, on a node whose class has no GPUs.
  cure: If it is a GPU, give the class `gpus` and `gpu_resources`. If not, give it 0 in `gpu_resources`.
shared_gpu_unobserved:
  severity: warning
  meaning: A node has GPUs that OpenCost does not count, such as MIG `mixed`, `gpu.shared` or AMD's, and Prometheus could not say who held them.
  cure: Check that kube-state-metrics was scraped in those hours, by the server that finops reads for the cluster.
gpu_unsized:
  severity: warning
  meaning: Something may have held a node's GPUs in a way that cannot be turned into cards, or cards were busy without a holder. That time is unobserved.
  cure: Do what the message says. Mostly that is to name the resource in the class's `gpu_resources`, with 0 if it is no GPU.
gpu_size_assumed:
  severity: info
  meaning: The part of a card that $pods_or_jobs held rests on an assumption, which the message names. The amount is what they were charged.
  cure: If the assumption is wrong, set the class's `sharing` or `gpu_resources`, or export what the message says is missing.
sharing_unknown:
  severity: warning
  meaning: A GPU node has neither labels nor a known capacity all day, so its GPUs were taken as whole cards.
  cure: "Save `/assets` beside `/allocation`, or `kube_node_status_capacity`, or set the class's `sharing` (`{replicas: 1}` for whole cards)."
mig_slices_assumed:
  severity: warning
  meaning: MIG instances were held on a card whose number of slices is not known. The amount is what they were charged.
  cure: Set the class's `mig_slices`.
gpu_count_differs:
  severity: warning
  meaning: A node offers more or fewer cards than its class has. The amount is the cost of the difference.
  cure: Mend the class's `gpus`, `sharing` or `mig_slices`, or look for a card that has failed.
gpu_unmeasured:
  severity: warning
  meaning: Over 0.5 % of a node's held GPU time, and over 3 minutes, has no usable activity readings. The charge is unaffected.
  cure: Check that dcgm-exporter or AMD's exporter runs on the node, names $pods, and was scraped all day.
gpu_node_unknown:
  severity: warning
  meaning: DCGM series name no known node.
  cure: Set NODE_NAME on the exporter, or `node_label`. On a shared server, set `selector`.
gpu_readings_disagree:
  severity: warning
  meaning: A card's engine activity is contradicted by its GPU_UTIL or its power. That time is unmeasured, and gets no advice.
  cure: Restart dcgm-exporter on the node. A profiler that runs on the card also stops these readings.
gpu_readings_frozen:
  severity: warning
  meaning: A card's energy counter stood still for an hour. Its energy counts as unmeasured, and so does activity that did not change.
  cure: Restart dcgm-exporter on the node.
impossible_readings:
  severity: info
  meaning: DCGM samples were NaN or out of range, and were dropped.
  cure: None, unless they are many.
mig_activity_uncertain:
  severity: info
  meaning: An A100 with mixed MIG profiles can report half or a third of its activity. The amount is those cards' unused cost.
  cure: Treat that unused cost as an upper bound. The charge is unaffected.
