# A sample with illustrative figures, for dated values, currencies, a fixed split and a node that moves.
exchange_rates:
  USD: [{from: 2023-01-01, value: 0.93}, {from: 2026-01-01, value: 0.86}]
  SEK: 0.09

sites:
  madrid:
    pue: 1.54
    energy_price_kwh: [{from: 2023-01-01, value: 0.116}, {from: 2026-07-01, value: 0.131}]
    shared_opex_per_year: {staff: 60000}
    grid_co2_g_per_kwh: 150
  lulea:
    pue: 1.15
    energy_price_kwh: 0.42 SEK
    shared_opex_per_year: {remote_hands: 180000 SEK}
    grid_co2_g_per_kwh: 20

classes:
  h200-8x:
    gpu_model: H200 SXM 141GB
    gpus: 8
    cpu_cores: 192
    ram_gib: 2048
    power_kw: 7.8
    depreciation_years: 4
    residual_value: 40000 USD
    capex: {gpus: 256000 USD, server: 48000 USD, network: 22000}
    opex_per_year:
      support: [{from: 2023-01-01, value: 0}, {from: 2027-02-01, value: 18000}]  # under warranty at first

  a100-2x:
    gpu_model: A100 PCIe 80GB
    gpus: 2
    cpu_cores: 64
    ram_gib: 256
    power_kw: 1.5
    depreciation_years: 4
    capex: {bundle: 54000}  # one price for everything, so the split is given
    split: {gpu: 75, cpu: 15, ram: 10}
    opex_per_year: {support: 3000}
