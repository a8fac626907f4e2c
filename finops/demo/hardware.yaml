# Synthetic figures written by `finops demo`.
exchange_rates:
  USD: [{from: 2024-01-01, value: 0.93}, {from: 2026-01-01, value: 0.86}]

sites:
  madrid:
    pue: 1.54
    energy_price_kwh: [{from: 2024-01-01, value: 0.116}, {from: 2026-04-01, value: 0.131}]
    shared_opex_per_year: {staff: 30000}
    grid_co2_g_per_kwh: 150

classes:
  h100-4x:
    gpu_model: H100 SXM5 80GB
    gpus: 4
    cpu_cores: 96
    ram_gib: 512
    power_kw: 3.6
    depreciation_years: 3
    capex: {gpus: 140000 USD, server: 21500 USD, network: 7000 USD, storage: 6500 USD, rack: 3500 USD}
    opex_per_year: {maintenance: 9000, colocation: 6000}
  l40s-2x:
    gpu_model: L40S 48GB
    gpus: 2
    cpu_cores: 32
    ram_gib: 256
    power_kw: 1.1
    depreciation_years: 4
    capex: {gpus: 16000, server: 9500}
    opex_per_year: {maintenance: 1800, colocation: 2000}
  cpu-32:
    cpu_cores: 32
    ram_gib: 128
    power_kw: 0.4
    depreciation_years: 5
    capex: {server: 9000}
    opex_per_year: {maintenance: 700}
  burst:
    gpu_model: H100 SXM5 80GB
    gpus: 8
    cpu_cores: 96
    ram_gib: 1024
    price_per_hour: 24 USD
    provider: Example Cloud
    split: {gpu: 90, cpu: 6, ram: 4}

services:
  lustre: {site: madrid, in_service: 2026-01-01, unit: TiB, capacity: 200, opex_per_year: {lease: 21900}}

rented:
  - {cluster: mad1, nodes: "burst-*", class: burst}
