"""This package recognises the names that have been erased, and keeps them out of what is stored."""
