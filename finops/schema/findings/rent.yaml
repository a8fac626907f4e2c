rent_unknown:
  severity: warning
  meaning: Rented nodes may have run while nothing reported them, and that time is not charged. The amount, if any, is for the nodes that were seen next to it.
  cure: Run the day again while the source still has it, or let the provider's bill cover the class, which books that time to `__unobserved__`.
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
  meaning: A node has no labels, so a `rented` rule by labels could not be tried. Or a machine that no rule fits had its name, and that time is unobserved.
  cure: Export the nodes' labels, or add a rule under `rented` that fits the node.
rented_node_registered:
  severity: info
  meaning: A node matches a `rented` rule and is in service in the register, which comes first.
  cure: Narrow the rule, or if the node is rented, remove its row.
