# docs/reference/settings.md describes every key.
organisation: My Organisation
currency: EUR
start: START_DAY  # the first day accounted for; go back as far as your sources have data

clusters:
  - name: main  # your name for it, also used in pricing/nodes.csv
    # Who held what comes from OpenCost, Prometheus or Slurm. Keep what you have; Prometheus alone is enough.
    opencost: {url: "http://localhost:9003"}
    # With kube-state-metrics it gives the pods, and with a GPU exporter how busy their cards were.
    # prometheus: {url: "http://localhost:9090", api_key_env: PROM_TOKEN}
    # slurm: {command: [sacct]}
    # ignore_nodes: ["control-*"]

# gateways:
#   - {name: main, format: litellm, url: "http://localhost:4000", api_key_env: LITELLM_KEY}

teams:
  label: team  # on the pod, else on its namespace
  rules:  # the first match wins, before the label
    - {team: platform, namespace: [kube-system, monitoring, opencost, gpu-operator]}

# models:
#   - name: llama-70b
#     pods: {namespace: inference, labels: {app.kubernetes.io/name: llama-70b}}
#     requests: {model_id: [llama-a, llama-b]}  # only with a gateway

# external_models:
#   - {name: gpt-4o-mini, vendor: OpenAI, requests: {model: "openai/gpt-4o-mini*"}}

policy:
  idle: separate  # or proportional, or {owner: platform}

# Fixed prices in place of each node's own. docs/concepts/chargeback.md helps you choose.
# rate_card:
#   - {class: h100-4x, from: 2026-01-01, gpu: 2.50, cpu: 0, ram: 0}

# dimensions:
#   - {name: product, label: example.com/product, gateway_tag: "product:"}
