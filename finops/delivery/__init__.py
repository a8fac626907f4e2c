"""Mails statements and posts alerts, each once."""
