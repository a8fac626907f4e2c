unmapped_model:
  severity: error
  meaning: Requests match no model, so their cost is unknown. The amount is the gateway's own spend.
  cure: Add the model under `models` or `external_models`, or widen its `requests`.
model_without_pods:
  severity: error
  meaning: A self-hosted model has tokens, and no pod served it this month.
  cure: Fix the model's `pods` selector.
external_spend_missing:
  severity: error
  meaning: The gateway logged no spend for an external model.
  cure: Price the model in the gateway, or set `prices_per_1m` on it.
resource_not_priced:
  severity: error
  meaning: Containers held GPUs on a node whose class has none.
  cure: Give the node its right class in the node register.
closed_month_has_errors:
  severity: error
  meaning: Data that came after a close has cost that cannot be priced under that month's rules, or that may count twice.
  cure: Fix the settings as for the finding that it names, then `finops restate` the month.
adjustment_not_booked:
  severity: error
  meaning: An adjustment was added, changed or removed in a closed month whose inputs have expired.
  cure: Put that month's rows in `adjustments.csv` back as they were, and date the difference in an open month.
bills_overlap:
  severity: error
  meaning: Two bills have rows of one account for the same days, as a payer's and a member's export do. They may count twice.
  cure: Keep one of them, or end one with `until` on the day on which the other begins.
bill_tag_not_stored:
  severity: error
  meaning: A rule or a cover names a tag or a resource that the bill's month was stored without.
  cure: Run without `--offline`, with the month's files in place.
bill_day_missing:
  severity: warning
  meaning: A bill lacks a day, or the end of one. Vendors deliver up to a day late, and a day without any use looks the same.
  cure: None if it is recent or was quiet. Else check the export and `files`, or give the bill `from` and `until`.
bill_differs:
  severity: warning
  meaning: A bill is more than 5 % off the estimate that it covers. The amount is the difference, which is charged.
  cure: Look for an outdated price, rows that the cover should not have, and keys or nodes that no source reports.
bill_not_covering:
  severity: warning
  meaning: A bill names the vendor of an external model or a rented class that no bill covers, so that cost may count twice.
  cure: Add the model or the class to the bill's `covers`.
cover_without_rows:
  severity: warning
  meaning: No row of a bill matches a cover that has estimates, so they are not trued up.
  cure: Compare the cover's `rows` with the table `bill_lines`, and run the day on which the rows start.
cover_awaits_rows:
  severity: warning
  meaning: A cover's rows end before its estimates do, as when the vendor is late. The amount is the estimates that stand.
  cure: None if those days are recent. Else check that the cover's `rows` still match, and that the use was billed here.
unowned_bill_rows:
  severity: warning
  meaning: Rows of a bill have no known team.
  cure: Add a team rule with `bill` and `sub_account`, or tag the resources with the team label.
bill_without_effective_cost:
  severity: warning
  meaning: A bill's file has no column for the effective cost, so its billed cost is charged.
  cure: "Export that column, or set `cost: billed` on the bill."
bill_files_gone:
  severity: warning
  meaning: Files of a bill's month are gone, and none has taken their place. What was stored is still charged.
  cure: Put them back, or run a day of that month with `--replace-inputs` to charge only the rest.
bill_files_alike:
  severity: warning
  meaning: Two parts of a bill have the same rows for a day. Both are charged, as equal rows can be separate charges.
  cure: If one is a copy, remove it and run a day of that month with `--replace-inputs`.
bill_stale_part:
  severity: warning
  meaning: A part of a bill is much older than its first, and may be left over from an earlier export. It is charged.
  cure: If so, remove it and run a day of that month with `--replace-inputs`.
bill_files_unlisted:
  severity: warning
  meaning: Files lie beside a delivery whose manifest does not list them. They are not charged.
  cure: If they are a newer delivery, copy its manifest too. Else remove them.
bill_replies_differ:
  severity: warning
  meaning: Saved replies of a cost API disagree on a day, and the newest file, which counts, may not be the best.
  cure: Keep only replies that are current and for all projects.
bill_tags_unreadable:
  severity: warning
  meaning: The tags of some rows of a bill are no JSON object. Those rows are charged as if they had none.
  cure: Export the bill again, or give the rows a team by a rule.
bill_dimension_not_stored:
  severity: warning
  meaning: A dimension names a tag that the bill's month was stored without.
  cure: Run without `--offline`, with the month's files in place.
closed_month_inputs_lost:
  severity: warning
  meaning: Stored inputs that a closed month rested on are gone, so it gets no further corrections.
  cure: Restore or fetch them. Keep a retired cluster or gateway in `finops.yaml`, with `until`.
adjustment_team_aliased:
  severity: warning
  meaning: An adjustment names an alias, so another team and cost centre bear it.
  cure: In `adjustments.csv`, write the name of the team that is to bear it.
adjustment_team_unknown:
  severity: warning
  meaning: An adjustment names a team that is otherwise unknown, which may be a typing error.
  cure: Fix the name in `adjustments.csv`, or add the team to `teams.directory`.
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
slurm_gap:
  severity: warning
  meaning: No answer of `sacct` covers a part of the day. What no known job held in it is booked to `__unobserved__`.
  cure: Run the day again, or save its jobs again after the day has ended.
slurm_export_incomplete:
  severity: warning
  meaning: A saved answer of `sacct` may lack jobs, whose time is then booked as idle.
  cure: Save it with `--allusers --allocations --duplicates` and the documented columns, or use `slurm.command`.
slurm_time_guessed:
  severity: warning
  meaning: An answer of `sacct` leaves open which days it covers, or when some jobs began or ended.
  cure: Save a file for each `{date}`, with `ElapsedRaw` and `TimelimitRaw`, under `SLURM_TIME_FORMAT=%s`.
slurm_zone_assumed:
  severity: info
  meaning: "`sacct` gave its times without a zone, and they were read as UTC."
  cure: Set `slurm.timezone` to the zone in which `sacct` ran, and run the days again.
runaway_job:
  severity: warning
  meaning: A job is far past its time limit, so its end was probably lost. It is charged only up to that limit.
  cure: Mend it with `sacctmgr show runawayjobs`, and run its days again with `--replace-inputs`.
slurm_job_withdrawn:
  severity: warning
  meaning: A job was stored while it ran, and a later answer for the day lacks it. It is still charged.
  cure: If Slurm has since moved its end before the day, run the day again with `--replace-inputs`.
slurm_job_unsized:
  severity: warning
  meaning: A job's record lacks its nodes or its resources, or they disagree.
  cure: Look at the job with `sacct --jobs`, and save the day again with whole `NodeList` and `AllocTRES` columns.
slurm_memory_untracked:
  severity: info
  meaning: Jobs have no memory in `AllocTRES`, so the RAM that they used is booked as idle.
  cure: Let Slurm allocate memory, as with `CR_Core_Memory`, or give RAM no weight in the class's `split`.
slurm_gpus_untracked:
  severity: warning
  meaning: Jobs ran on nodes with GPUs, and none shows one, or none shows a shard. Slurm records them only if it is told to.
  cure: Add `gres/gpu`, each type and `gres/shard` to `AccountingStorageTRES`, for jobs from then on. If it has them, set `slurm.gpus_tracked`.
slurm_no_jobs:
  severity: info
  meaning: "`sacct` answered without any job, so the day is idle."
  cure: If jobs ran, check `PrivateData` and `PurgeJobAfter` in `slurmdbd.conf`, and who runs `sacct`.
account_tree_missing:
  severity: warning
  meaning: Rules select on `account`, and the ancestors of some accounts that none of them matches are not known.
  cure: Save the list of `sacctmgr` under `slurm.account_files`, or set `slurm.account_command`, and run the day again.
cards_read_twice:
  severity: warning
  meaning: Slurm and Kubernetes seem to tell of the same machines, which are then paid for or held twice.
  cure: Put `slurm` in the entry of the Kubernetes cluster, list each machine once, and export the worker pods' labels.
opencost_unscraped:
  severity: warning
  meaning: OpenCost's own metrics were not scraped for some hours, so labels were carried from others. The amount is what was held in them.
  cure: Check that Prometheus scrapes OpenCost. Pods that ran only in those hours may need a team rule.
coarse_resolution:
  severity: info
  meaning: OpenCost measures in steps of 5 minutes, and can miss a short job. The amount is half a step at each start and end.
  cure: Set `PROMETHEUS_QUERY_RESOLUTION_SECONDS=60` on OpenCost, and run the days again with `--replace-inputs`.
volume_class_unknown:
  severity: warning
  meaning: No hour of the day names the storage class of some volumes, so they are in no pool.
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
rent_unknown:
  severity: warning
  meaning: Rented nodes may have run while nothing reported them, and that time is not charged. The amount, if any, is for the nodes that were seen next to it.
  cure: Run the day again while the source still has it, or let the provider's bill cover the class.
rent_bridged:
  severity: warning
  meaning: A rented node is charged through an outage of its source, as it was there on both sides. The amount is that rent.
  cure: Run the day again while the source still has it.
rent_from_pods:
  severity: warning
  meaning: The cluster's list of nodes lacks a rented node for time in which its pods ran. The amount is the rent of that time.
  cure: Store OpenCost's /assets beside /allocation, or check that kube-state-metrics exports `kube_node_info`.
rented_class_uncertain:
  severity: warning
  meaning: A node's labels are missing or changed, so the `rented` rules may give it the wrong class, or none.
  cure: Export the nodes' labels, or match the node by name under `rented`.
shared_gpu_unobserved:
  severity: warning
  meaning: A node has GPUs that OpenCost does not count, such as MIG `mixed`, `gpu.shared` or AMD's, and Prometheus could not say who held them.
  cure: Check that kube-state-metrics was scraped in those hours, by the server that finops reads for the cluster.
gpu_unsized:
  severity: warning
  meaning: Something may have held a node's GPUs in a way that cannot be turned into cards. What was left of them is unobserved.
  cure: Do what the message says. Mostly that is to name the resource in the class's `gpu_resources`, with 0 if it is no GPU.
gpu_size_assumed:
  severity: info
  meaning: The part of a card that pods or jobs held rests on an assumption, which the message names. The amount is what they were charged.
  cure: If the assumption is wrong, set the class's `sharing` or `gpu_resources`, or export what the message says is missing.
over_committed:
  severity: warning
  meaning: Containers claimed more than the node has, and were scaled down to fit. The amount is what the excess hours would have cost.
  cure: If it lasts, check the class's capacity and, for GPUs, its `sharing`.
container_without_node:
  severity: warning
  meaning: OpenCost reported use without a node, so it has no price. The node that ran it shows that much more idle.
  cure: Check that kube-state-metrics is scraped.
short_hours:
  severity: warning
  meaning: Containers ran 55 minutes an hour, as OpenCost builds before April 2025 report on Prometheus 3.
  cure: Upgrade OpenCost and run the days again.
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
  cure: Check that dcgm-exporter or AMD's exporter runs on the node, names pods, and was scraped all day.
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
gpu_use_unattributed:
  severity: warning
  meaning: Cards were busier than pods or jobs held them. That time is booked as idle.
  cure: Look for DRA claims that the exporter does not name or work outside the scheduler, and check the class's `sharing`.
energy_not_measured:
  severity: warning
  meaning: "Under `energy: measured`, rated power filled a gap."
  cure: Check that dcgm-exporter runs on the node and exports energy or power.
gateway_logs_missing:
  severity: warning
  meaning: A gateway has no log for the day, or none that reaches back to it.
  cure: Deliver the log and run the day again. If the gateway was not in use, set its `from` or `until`.
serving_cost_unlogged:
  severity: warning
  meaning: A model's pods ran on a day without gateway logs. That cost stays with its owners.
  cure: Deliver the log and run the day again.
model_without_tokens:
  severity: warning
  meaning: A model held pods and has no tokens this month. Its cost stays with its owners.
  cure: Fix the model's `requests`, or scale it down.
tokens_look_lost:
  severity: warning
  meaning: A model's GPUs were at least 10 % busy on a day for which the log has no request to it. That day's serving cost is passed to those who called the model on other days.
  cure: Check that the gateway still logs the model under the same id, and that nobody calls it directly.
malformed_lines:
  severity: warning
  meaning: Log records could not be read, or have an impossible date, and were left out. The amount is their readable spend.
  cure: Fix the named lines and run the day again.
requests_misfiled:
  severity: warning
  meaning: A day's file holds requests from two or more days away. Unless their own day's file has them too, nobody is charged.
  cure: Move them to their day's file, or leave `{date}` out of `files`, and run that day again.
copies_uncertain:
  severity: warning
  meaning: Records were taken for copies without proof, or differ from the record that was kept. The amount is their spend.
  cure: Log a unique id for each request and map it as `request_id`. For spans, export every span of a trace.
request_ids_reused:
  severity: warning
  meaning: Records have one id, and start together or are alike within a minute, as after a spreadsheet rounded ids or times. Each is counted. The amount is their spend.
  cure: Read the log as the gateway wrote it. Such ids cannot show whether two files overlap.
status_unknown:
  severity: warning
  meaning: Records have a status that is no known word or HTTP code, and count as failed.
  cure: Map `fields.status` to the HTTP status, and run the day again.
spend_not_charged:
  severity: warning
  meaning: Failures, health checks or reads of stored results have spend, which a vendor may have billed. Nobody is charged.
  cure: Let the vendor's bill cover the model, or book what it billed in `adjustments.csv`.
field_never_found:
  severity: warning
  meaning: A field that the gateway's `fields` maps is set in no request of the day.
  cure: Fix its path under `fields`, and run the day with `--replace-inputs`.
usage_missing:
  severity: warning
  meaning: Successful requests carry no token counts, or only zeros, so other callers pay their part.
  cure: Turn on usage logging in the gateway, or fix its `fields`.
cached_tokens_unreported:
  severity: info
  meaning: No request to a model has a count of cached tokens, so callers whose prompts were cached pay too much.
  cure: Start vLLM with `--enable-prompt-tokens-details`. In Envoy, log `CachedInputToken` as `gen_ai.usage.cached_input_tokens`.
engine_metrics_unmatched:
  severity: warning
  meaning: A model ran and its `engine_metrics` match no vLLM counter, so a bypass cannot be seen.
  cure: Set `engine_metrics` to the name that vLLM serves, and check that Prometheus scrapes it.
engine_counted_less:
  severity: warning
  meaning: The gateways logged over a tenth more tokens than the engines counted. Callers are charged as logged.
  cure: Check that `engine_metrics` match every replica, and that no request is in two gateways' logs.
prompts_counted_twice:
  severity: info
  meaning: The engines counted prompts twice, as separate prefill and decode engines do. The second count is charged to nobody.
  cure: None with separate prefill and decode. Otherwise look for a caller that sends prompts round the gateway.
token_price_capped:
  severity: warning
  meaning: A model had so few tokens that its price does not fit the tables. The amount stays with its owners.
  cure: None, if more requests follow this month. Otherwise set `price_per_1m_weighted_tokens`.
gateway_bypassed:
  severity: warning
  meaning: The engine counted more tokens than the gateways. The surplus is charged to `__unowned__`.
  cure: Route all callers through a gateway.
unlisted_team:
  severity: warning
  meaning: Under `only_listed`, a team is not in the directory. The amount is its pods' cost.
  cure: Add it to `teams.directory` or `teams.aliases`.
book_value_left:
  severity: warning
  meaning: A node or a shared asset left service with book value, residual value included. Nobody is charged for it.
  cure: Write it off or sell it in the general ledger. If the node only moved, give its new row `depreciation_from`.
depreciation_uncharged:
  severity: warning
  meaning: A node is between two rows of the register. Its depreciation for the day is charged to nobody.
  cure: To charge it as idle, let the earlier row run until the later one starts.
node_name_reused:
  severity: info
  meaning: A node has the name of one that left another cluster, and may or may not be the same. The amount is its depreciation.
  cure: Give its row `depreciation_from`.
rented_node_registered:
  severity: info
  meaning: A node matches a `rented` rule and is in service in the register, which comes first.
  cure: Narrow the rule, or if the node is rented, remove its row.
site_without_nodes:
  severity: warning
  meaning: No node in service can take a site's shared opex, or a shared asset's depreciation and cost of capital. Nobody is charged for it.
  cure: Date the cost, add the site's nodes, or mend its `by` and `classes`.
rate_without_nodes:
  severity: info
  meaning: The rate card has a rate for a class of which no node is in service. If the class was renamed, its hours are charged at cost.
  cure: End the entry with `until`, or give it the new name. For a closed month, then use `finops restate`.
reservations_exceed_capacity:
  severity: warning
  meaning: More cards of a class are reserved than are in service. Teams pay only for cards that were there and free.
  cure: Lower or end a reservation, or add the missing nodes to the register.
reservation_team_unknown:
  severity: warning
  meaning: A reservation names a team that is otherwise unknown, which may be a typing error.
  cure: Fix the name under `reservations`, or add the team to `teams.directory`.
reservation_not_shared:
  severity: warning
  meaning: A department pays for reserved cards while the teams below it hold cards of that class, and pay for those too.
  cure: Give the reservation to the teams that run the pods.
dimension_values_capped:
  severity: warning
  meaning: A dimension has more values on one day than its `max_values`. The cheapest are summed under `__other__`, so a value's total may lack that day.
  cure: Raise the dimension's `max_values`.
dimension_not_logged:
  severity: info
  meaning: No stored request of the day has the field that a dimension names. It is stored only from the time that one does.
  cure: Run the day again while the gateway still has it, and check that its log has the field.
dimension_not_filled:
  severity: info
  meaning: A dimension was added after a month's close, and some of that month's use has no value for it, as its inputs are gone or were replaced.
  cure: Restore the inputs if there is a backup. Else leave that month out when you compare values.
cost_not_spread:
  severity: warning
  meaning: No team has a base, so a pool or idle capacity stays where it is.
  cure: Give the pods teams, or use fixed shares or an idle owner.
unowned_pods:
  severity: info
  meaning: Pods have no team.
  cure: Label the pods or their namespace, or add a rule.
  cure_for_jobs: Have Slurm require an account, with `AccountingStorageEnforce=associations`, or add a rule.
unowned_requests:
  severity: info
  meaning: Requests have no team, so `__unowned__` pays for them.
  cure: Give their keys a team in the gateway.
names_masked:
  severity: info
  meaning: A name that looked like an e-mail address or a key was stored as `masked-` and a hash. The amount is the cost under it.
  cure: Label pods with a team's name. An alias or a rule that spells the name in full still matches it.
  cure_for_jobs: Give the account a team with a rule. One that spells the name in full still matches it.
impossible_readings:
  severity: info
  meaning: DCGM samples were NaN or out of range, and were dropped.
  cure: None, unless they are many.
mig_activity_uncertain:
  severity: info
  meaning: An A100 with mixed MIG profiles can report half or a third of its activity. The amount is those cards' unused cost.
  cure: Treat that unused cost as an upper bound. The charge is unaffected.
gateway_quiet:
  severity: info
  meaning: A log covers the day and holds no counted request.
  cure: If there was traffic, check that the key may see every team's rows.
bill_rows_not_booked:
  severity: info
  meaning: A bill has rows for days that have not been run. They are charged once those days are.
  cure: None, unless the days are before `start` or outside the bill's `from` and `until`.
