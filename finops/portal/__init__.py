"""`finops serve`: pages, downloads and a JSON API over the published warehouse."""
