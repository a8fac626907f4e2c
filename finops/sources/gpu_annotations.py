"""The annotations by which KAI and Run:ai give a pod a part of a card. No others are stored."""

SIZES = ("gpu_fraction", "gpu_memory", "runai_allocated_gpus")
KEYS = (*SIZES, "gpu_fraction_num_devices")
