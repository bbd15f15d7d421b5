#!/usr/bin/env python3
"""Drives a robot of its own through `reckon drive`, with the standard library alone.

    python3 robot.py [FLAGS FOR RECKON DRIVE]

reckon is given the floor plan. After that it hears only what the robot did and
whether it bumped. To drive a real robot, replace the class Robot.
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Point = tuple[float, float]

# A convex room, anticlockwise. The second wall is the goal.
CORNERS: list[Point] = [(0, 0), (9, 0), (10, 2), (8, 6), (1, 5)]
GOAL = 1
RADIUS, MAX_SPEED, MAX_TURN_RATE, DT = 0.2, 3.0, 1.5, 0.5
SLIP = 0.03  # the wheels' error, as a share of each move


def gaps(x: float, y: float) -> list[float]:
    """Returns the room between a robot at (x, y) and each wall."""
    return [
        ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / math.hypot(bx - ax, by - ay) - RADIUS
        for (ax, ay), (bx, by) in zip(CORNERS, CORNERS[1:] + CORNERS[:1])
    ]


class Robot:
    """A disc that turns, and then drives straight until it touches a wall."""

    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.x = self.y = -1.0
        while min(gaps(self.x, self.y)) <= 0:
            self.x, self.y = dice.uniform(0, 10), dice.uniform(0, 6)
        self.heading = dice.uniform(-math.pi, math.pi)

    def move(self, v: float, omega: float) -> None:
        self.heading += omega * DT * self.dice.gauss(1, SLIP)
        way = v * DT * self.dice.gauss(1, SLIP)
        dx, dy = way * math.cos(self.heading), way * math.sin(self.heading)
        share = 1.0
        for before, after in zip(gaps(self.x, self.y), gaps(self.x + dx, self.y + dy)):
            if after < min(0, before):
                share = min(share, max(0, before) / (before - after))
        self.x, self.y = self.x + share * dx, self.y + share * dy

    def touches(self) -> list[int]:
        return [wall for wall, gap in enumerate(gaps(self.x, self.y)) if gap < 1e-9]


class Reckon:
    """One `reckon drive`: a JSON object a line, each way."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout

    def ask(self, **request: Any) -> dict[str, Any]:
        print(json.dumps(request), file=self.requests, flush=True)
        reply: dict[str, Any] = json.loads(self.replies.readline() or '{"error": "it has stopped"}')
        if "error" in reply:
            sys.exit(f"reckon: {reply['error']}")
        return reply


def episode(reckon: Reckon, seed: int) -> str:
    robot = Robot(random.Random(seed))
    reckon.ask(op="reset", seed=seed)
    for step in range(1, 101):
        action = reckon.ask(op="act")["action"]
        robot.move(action["v"], action["omega"])
        if GOAL in robot.touches():
            return f"at the goal after {step} steps"
        reckon.ask(op="observe", action=action, observation={"bump": bool(robot.touches())})
    return "lost"


def main() -> None:
    room = {
        "walls": CORNERS,
        "goals": [CORNERS[GOAL : GOAL + 2]],
        "robot": {"radius": RADIUS, "max_speed": MAX_SPEED, "max_turn_rate": MAX_TURN_RATE},
        "dt": DT,
        "noise": {"relative": SLIP},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "room.yaml")
        path.write_text(json.dumps(room))  # JSON is YAML too
        command = ["reckon", "drive", str(path), *sys.argv[1:]]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            for seed in range(10):
                print(f"episode {seed}: {episode(Reckon(process), seed)}")


if __name__ == "__main__":
    main()
