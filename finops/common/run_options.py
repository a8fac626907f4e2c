"""Declares the flags of a run. They stand apart from the stages, which are slow to import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunOptions:
    offline: bool = False
    replace_inputs: bool = False
    allow_gaps: bool = False
