"""Runs Covey, and times it beside a peer."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"


@dataclass
class Race:
    work: str
    peer: str
    ours: float
    theirs: float


def run(program: str, *arguments: object) -> str:
    done = subprocess.run([BUILD / "bin" / program, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def covey(*arguments: object) -> Any:  # noqa: ANN401
    return json.loads(run("covey", *arguments, "--json"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(work: str, peer: str, ours: Callable[[], object], theirs: Callable[[], object], runs: int = 3) -> Race:
    """The best of each, taking turns so that a slow minute hits both."""
    times = [(seconds(ours), seconds(theirs)) for _ in range(runs)]
    return Race(work, peer, min(time for time, _ in times), min(time for _, time in times))
