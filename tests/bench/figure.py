"""What the topics of the benchmark share."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

BUILD = Path(os.environ.get("PTOP_BUILD", "build")).resolve()
PTOP = str(BUILD / "ptop")


class Skipped(Exception):
    """This machine lacks what the topic needs."""


@dataclass
class Figure:
    name: str
    value: float
    unit: str = ""
    at_most: Optional[float] = None
    at_least: Optional[float] = None

    def is_met(self):
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )

    def __str__(self):
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = " and ".join(
            f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None
        )
        verdict = f"{'met' if self.is_met() else 'MISSED'}: {target}" if target else ""
        return f"{self.name:<56}{self.value:>8.1f} {self.unit:<8}{verdict}".rstrip()
