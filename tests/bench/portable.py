"""Times sql/portable beside a NumPy script, each as a whole process, on the grid of the LinUCB paper.

python3 tests/bench/portable.py
"""

import itertools
import math
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

PORTABLE = Path(__file__).resolve().parents[2] / "sql" / "portable"
GAMMA, DELTA, NOISE = 0.01, 0.001, 0.01


def world(arms: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    return random.normal(size=(arms, features)), random.normal(size=features)


def play(rounds: int, arms: int, features: int) -> None:
    x, theta = world(arms, features)
    inverse, b, longest = np.eye(features) / GAMMA, np.zeros(features), (x**2).sum(1).max()
    arm = np.random.randint(arms)
    for t in range(1, rounds + 1):
        u = inverse @ x[arm]
        inverse -= np.outer(u, u) / (1 + x[arm] @ u)
        b += (x[arm] @ theta + np.random.uniform(-NOISE, NOISE)) * x[arm]
        omega = NOISE * math.sqrt(features * math.log((1 + t * longest / GAMMA) / DELTA)) + GAMMA**0.5 * math.log(t)
        arm = int((x @ (inverse @ b) + omega * np.sqrt(((x @ inverse) * x).sum(1))).argmax())
    print(rounds)


def script(rounds: int, arms: int, features: int) -> str:
    x, theta = world(arms, features)
    return f"""{(PORTABLE / "linucb.sql").read_text()}{(PORTABLE / "experiment.sql").read_text()}
        INSERT INTO arms VALUES {", ".join(f"({i}, {j}, {value})" for (i, j), value in np.ndenumerate(x))};
        INSERT INTO truth VALUES {", ".join(f"({j}, {value})" for j, value in enumerate(theta))};
        INSERT INTO settings (gamma, delta, noise) VALUES ({GAMMA}, {DELTA}, {NOISE});
        INSERT INTO experiment (rounds) VALUES ({rounds});
        SELECT rounds FROM experiment;"""


def seconds(command: list[str], given: str, rounds: int) -> float:
    start = time.perf_counter()
    if int(subprocess.check_output(command, input=given, text=True)) != rounds:
        sys.exit(f"{command[0]} did not play {rounds} rounds")
    return time.perf_counter() - start


def main() -> None:
    ratios = []
    for point in itertools.product((10, 20, 30, 40), (10, 20, 30, 40), (2, 4, 6, 8)):
        numpy = seconds([sys.executable, __file__, *map(str, point)], "", point[0])
        ratios.append(numpy / seconds(["sqlite3", "-bail"], script(*point), point[0]))
    wins = sum(ratio > 1 for ratio in ratios)
    print(f"SQL is faster at {wins} of {len(ratios)} points, by {min(ratios):.1f} to {max(ratios):.1f} times")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        play(*map(int, sys.argv[1:]))
    else:
        main()
