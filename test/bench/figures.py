"""A measured figure, its verdict, and the table of them."""

from dataclasses import dataclass
from typing import Optional


@dataclass
class Figure:
    """`value` is None where it could not be measured, and `note` then says why. A figure with no
    `limit` is there for comparison."""

    name: str
    value: Optional[float]
    unit: str = ""
    limit: Optional[float] = None
    note: str = ""

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        if self.limit is None:
            return ""
        return "ok" if self.value <= self.limit else "MISS"

    @property
    def fails(self) -> bool:
        return self.limit is not None and self.verdict != "ok"

    def cells(self) -> list[str]:
        measured = target = ""
        if self.value is not None:
            decimals = 2 if abs(self.value) < 10 else 1 if abs(self.value) < 1000 else 0
            measured = f"{self.value:,.{decimals}f} {self.unit}"
        if self.limit is not None:
            target = f"{self.limit:g} {self.unit}"
        return [self.name, measured, target, self.verdict, self.note]


def table(figures: list[Figure]) -> str:
    rows = [["Figure", "Measured", "At most", "Verdict", ""]] + [row.cells() for row in figures]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(f"{cell:{side}{width}}" for cell, side, width
                               in zip(row, "<>><<", widths)).rstrip() for row in rows)
