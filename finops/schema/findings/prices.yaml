energy_not_measured:
  severity: warning
  meaning: "Under `energy: measured`, rated power filled a gap."
  cure: Check that dcgm-exporter runs on the node and exports energy or power.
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
site_without_nodes:
  severity: warning
  meaning: No node in service can take a site's shared opex, or a shared asset's depreciation and cost of capital. Nobody is charged for it.
  cure: Date the cost, add the site's nodes, or mend its `by` and `classes`.
