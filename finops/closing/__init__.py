"""Month end: closing, restating, verifying and tying out."""
