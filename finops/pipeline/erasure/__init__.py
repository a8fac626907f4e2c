"""This package replaces a person's name with a pseudonym in all that a workspace keeps."""
