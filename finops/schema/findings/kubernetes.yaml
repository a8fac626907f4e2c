opencost_gap:
  severity: warning
  meaning: OpenCost saw no container for some hours, or for the start or end of one. That time is booked to `__unobserved__`.
  cure: Run the day again while Prometheus still has it.
prometheus_gap:
  severity: warning
  meaning: kube-state-metrics reported no node for a time. What no pod held on both sides of it is booked to `__unobserved__`.
  cure: Check that kube-state-metrics ran and was scraped, and that Prometheus still keeps the day.
pod_series_gap:
  severity: warning
  meaning: >-
    kube-state-metrics reported nodes, but not all pods that cAdvisor or its own other series show. What was left of their
    nodes is booked to `__unobserved__`.
  cure: Check that every shard of kube-state-metrics was scraped, that it watches all namespaces, and that no series is dropped.
holdings_from_other_source:
  severity: info
  meaning: A day was stored from one of OpenCost and Prometheus, and the one that is chosen now has nothing for it.
  cure: Date the change in `holdings`, or run the day again while the new source still has it.
series_missing:
  severity: warning
  meaning: A cluster that is read from Prometheus lacks a series of kube-state-metrics or cAdvisor all day. The message says what follows.
  cure: Have Prometheus scrape and keep it, and save it with the others if you read files.
labels_not_exported:
  severity: warning
  meaning: kube-state-metrics exports no label of any pod or namespace, so none can name a team or match a rule.
  cure: "Start kube-state-metrics with `--metric-labels-allowlist=pods=[KEY],namespaces=[KEY]`. That does not reach back, so give earlier days rules by namespace."
opencost_unscraped:
  severity: warning
  meaning: OpenCost's own metrics were not scraped for some hours, so labels were carried from others. The amount is what was held in them.
  cure: Check that Prometheus scrapes OpenCost. Pods that ran only in those hours may need a team rule.
coarse_resolution:
  severity: info
  meaning: OpenCost seems to measure in steps of 5 minutes, so starts and ends are estimates. The amount is half a step at each.
  cure: Set `PROMETHEUS_QUERY_RESOLUTION_SECONDS=60` on OpenCost, and run the days again with `--replace-inputs`.
volume_class_unknown:
  severity: warning
  meaning: No hour of the day names the storage class of some volumes, so that much of the pools is booked to `__unobserved__`.
  cure: "Check that `/assets` or `kube_persistentvolume_info` is scraped and saved, or give a pool `storage_classes: '*'`."
storage_class_not_priced:
  severity: info
  meaning: Volumes have a storage class that none of the cluster's pools takes.
  cure: None for a node's own disks. Otherwise add the class to a pool's `storage_classes`.
cluster_not_read:
  severity: warning
  meaning: A cluster has nodes in service outside its `from` and `until`. They are booked to `__unobserved__`.
  cure: Make the cluster's dates agree with `in_service` and `retired`.
node_unobserved:
  severity: warning
  meaning: The source of holdings missed a node whose GPUs were held or busy. It is booked to `__unobserved__`.
  cure: Check that the node is scraped, and that nothing uses its GPUs outside the scheduler.
over_committed:
  severity: warning
  meaning: $Containers claimed more than the node has, and were scaled down to fit. The amount is what the excess hours would have cost.
  cure: If it lasts, check the class's capacity and, for GPUs, its `sharing`.
container_without_node:
  severity: warning
  meaning: OpenCost reported use without a node, and no other hour shows which. That much of the cluster's free capacity is booked to `__unobserved__`.
  cure: Check that kube-state-metrics is scraped.
short_hours:
  severity: warning
  meaning: Containers ran 55 minutes an hour, as OpenCost builds before April 2025 report on Prometheus 3. The rest is booked to `__unobserved__`.
  cure: Upgrade OpenCost and run the days again.
unowned_pods:
  severity: info
  meaning: $Pods have no team.
  cure: Label the pods or their namespace, or add a rule.
  cure_for_jobs: Have Slurm require an account, with `AccountingStorageEnforce=associations`, or add a rule.
