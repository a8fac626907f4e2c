"""Reads the token logs of LLM gateways."""
