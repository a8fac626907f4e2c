"""Cost allocation for on-premise GPU clusters.

`__version__` is the only public name in this package. Programs use the commands, tables and files.
"""

__version__ = "0.14.0"
