"""Reads outside bills, from FOCUS files and from the cost APIs of OpenAI and Anthropic."""
