"""This package knows what earlier releases stored, so that other code needs to know only today's format.

`ladder` runs the numbered steps, each of which takes a data folder one format up. No step rewrites the files of a
closed month or the stored inputs, so the modules named `older_*` adapt them when they are read.
"""
