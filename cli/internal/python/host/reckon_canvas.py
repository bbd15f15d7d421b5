"""What a model's draw method draws on. It mirrors the Go package draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

Point = Sequence[float]


class Canvas:
    def __init__(self) -> None:
        self.shapes: list[dict[str, Any]] = []

    def polygon(self, color: str, *corners: Point) -> None:
        self.shapes.append({"kind": "polygon", "color": color, "points": corners})

    def line(self, color: str, *points: Point) -> None:
        self.shapes.append({"kind": "line", "color": color, "points": points})

    def arrow(self, color: str, start: Point, end: Point) -> None:
        self.shapes.append({"kind": "arrow", "color": color, "points": [start, end]})

    def disc(self, color: str, centre: Point, radius: float) -> None:
        self.shapes.append({"kind": "disc", "color": color, "points": [centre], "radius": radius})

    def text(self, color: str, at: Point, text: object) -> None:
        self.shapes.append({"kind": "text", "color": color, "points": [at], "text": str(text)})
