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
  meaning: Data that came after a close has cost that cannot be priced under that month's rules.
  cure: Fix the settings as for the finding that it names, then `finops restate` the month.
adjustment_not_booked:
  severity: error
  meaning: An adjustment was added, changed or removed in a closed month whose inputs have expired.
  cure: Put that month's rows in `adjustments.csv` back as they were, and date the difference in an open month.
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
  meaning: OpenCost returned no container for some hours. They are booked to `__unobserved__`.
  cure: Run the day again while Prometheus still has it.
cluster_not_read:
  severity: warning
  meaning: A cluster has nodes in service outside its `from` and `until`. They are booked to `__unobserved__`.
  cure: Make the cluster's dates agree with `in_service` and `retired`.
node_unobserved:
  severity: warning
  meaning: OpenCost missed a node whose GPUs were held or busy. It is booked to `__unobserved__`.
  cure: Check that the node's kubelet is scraped, and that nothing uses its GPUs outside Kubernetes.
shared_gpu_unobserved:
  severity: warning
  meaning: A node has MIG `mixed` or `gpu.shared` GPUs, and Prometheus could not say who held them.
  cure: Give the cluster a `prometheus` that scrapes kube-state-metrics.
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
  meaning: A GPU node is missing from `/assets` all day, so its GPUs were taken as whole cards.
  cure: "Save `/assets` beside `/allocation`, or set the class's `sharing` (`{replicas: 1}` for whole cards)."
gpu_unmeasured:
  severity: warning
  meaning: Over 0.5 % of a node's held GPU time, and over 3 minutes, has no activity readings. The charge is unaffected.
  cure: Give the cluster a `prometheus`, and check that dcgm-exporter runs and names pods.
gpu_node_unknown:
  severity: warning
  meaning: DCGM series name no known node.
  cure: Set NODE_NAME on the exporter, or `node_label`. On a shared server, set `selector`.
gpu_readings_frozen:
  severity: warning
  meaning: A card's energy counter stood still for an hour. Its energy counts as unmeasured.
  cure: Restart dcgm-exporter on the node.
gpu_use_unattributed:
  severity: warning
  meaning: Cards were busier than pods held them. That time is booked as idle.
  cure: Look for DRA claims or work outside Kubernetes, and check the class's `sharing`.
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
  meaning: Log records could not be read and were left out.
  cure: Fix the named lines and run the day again.
field_never_found:
  severity: warning
  meaning: A field that the gateway's `fields` maps is set in no request of the day.
  cure: Fix its path under `fields`, and run the day with `--replace-inputs`.
usage_missing:
  severity: warning
  meaning: Successful requests carry no token counts.
  cure: Turn on usage logging in the gateway, or fix its `fields`.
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
  meaning: A node left service with book value, residual value included. Nobody is charged for it.
  cure: Write it off or sell it in the general ledger. If the node only moved, give its new row `depreciation_from`.
depreciation_uncharged:
  severity: warning
  meaning: A node is between two rows of the register. Its depreciation for the day is charged to nobody.
  cure: To charge it as idle, let the earlier row run until the later one starts.
node_name_reused:
  severity: info
  meaning: A node has the name of one that left another cluster, and may or may not be the same. The amount is its depreciation.
  cure: Give its row `depreciation_from`.
site_without_nodes:
  severity: warning
  meaning: A site has shared opex and no node in service. Nobody is charged for it.
  cure: Date the opex, or add the site's nodes.
cost_not_spread:
  severity: warning
  meaning: No team has a base, so a pool or idle capacity stays where it is.
  cure: Give the pods teams, or use fixed shares or an idle owner.
unowned_pods:
  severity: info
  meaning: Pods have no team.
  cure: Label the pods or their namespace, or add a rule.
unowned_requests:
  severity: info
  meaning: Requests have no team, so `__unowned__` pays for them.
  cure: Give their keys a team in the gateway.
impossible_readings:
  severity: info
  meaning: DCGM samples were NaN or out of range, and were dropped.
  cure: None, unless they are many.
mig_activity_uncertain:
  severity: info
  meaning: An A100 with mixed MIG profiles can report half or a third of its activity. The amount is its unused cost.
  cure: Treat that unused cost as an upper bound. The charge is unaffected.
gateway_quiet:
  severity: info
  meaning: A log covers the day and holds no counted request.
  cure: If there was traffic, check that the key may see every team's rows.
