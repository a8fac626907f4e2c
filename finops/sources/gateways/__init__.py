"""Token logs of LLM gateways."""
