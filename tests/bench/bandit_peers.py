"""Bandits beside NumPy, MABWiser and Vowpal Wabbit."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapes
import vowpalwabbit
from mabwiser.mab import MAB, LearningPolicy
from timing import BUILD, Race, covey, race, run

GAMMA, DELTA, NOISE = 0.01, 0.001, 0.5
FOLDER = BUILD / "bench-data"


def linucb(x: np.ndarray, first: int, rewards: list[float], cached: bool) -> list[int]:
    """The paper's algorithm, given the rewards in their order. Cached widths are updated by Sherman-Morrison too."""
    inverse, b = np.eye(x.shape[1]) / GAMMA, np.zeros(x.shape[1])
    squares = np.einsum("ij,ij->i", x, x) / GAMMA
    longest, pulls = squares.max(), [first]
    for t, reward in enumerate(rewards[:-1], start=1):
        pulled = x[pulls[-1]]
        u = inverse @ pulled
        u /= math.sqrt(1 + pulled @ u)
        inverse -= np.outer(u, u)
        b += reward * pulled
        squares = squares - (x @ u) ** 2 if cached else np.einsum("ij,ij->i", x @ inverse, x)
        omega = NOISE * math.sqrt(len(b) * math.log((1 + t * longest) / DELTA)) + math.sqrt(GAMMA) * math.log(t)
        pulls.append(int(np.argmax(x @ (inverse @ b) + omega * np.sqrt(squares))))
    return pulls


def experiment(x: np.ndarray, theta: np.ndarray, rounds: int) -> list[object]:
    FOLDER.mkdir(exist_ok=True)
    columns = shapes.names("f", len(theta))
    pd.DataFrame(x, columns=columns).to_csv(FOLDER / "arms.csv", index_label="id")
    pd.DataFrame([theta], columns=columns).to_csv(FOLDER / "theta.csv", index=False)
    files = ["--arms", FOLDER / "arms.csv", "--theta", FOLDER / "theta.csv"]
    return ["bandit", "simulate", *files, "--rounds", rounds, "--noise", NOISE, "--gamma", GAMMA, "--delta", DELTA]


def against_numpy(x: np.ndarray, theta: np.ndarray, rounds: int) -> Iterator[Race]:
    command = experiment(x, theta, rounds)
    pulls = pd.DataFrame(covey(*command)["pulls"])
    work = f"LinUCB, {len(x):,} arms, d = {len(theta)}, {rounds:,} rounds"
    for cached, peer in [(False, "NumPy"), (True, "NumPy with cached widths")]:
        theirs = partial(linucb, x, pulls.arm[0], list(pulls.reward), cached)
        np.testing.assert_allclose(x[theirs()], x[pulls.arm])
        yield race(work, peer, partial(run, "covey", *command), theirs, runs=2)


def shared(public: Path | None) -> Iterator[Race]:
    random = np.random.default_rng(3)
    x, theta = random.random((1682, 30)), random.random(30)
    if public:
        x, theta = np.loadtxt(public / "movielens/Movies30.txt"), np.loadtxt(public / "movielens/Users30.txt")[0]
    yield from against_numpy(x, theta, 30_000)
    yield from against_numpy(random.random((50_000, 30)).round(4), random.random(30), 3_000)


ARMS, FIELDS, DECISIONS = 20, shapes.names("c", 10), 40_000
Log = list[tuple[int, float, np.ndarray]]


def replayed(log: Log, choose: Callable[[int], int], learn: Callable[[int], object]) -> float:
    """As `covey bandit replay`: a decision for each row, which teaches only if it is the logged one."""
    earned = []
    for row, (arm, reward, _) in enumerate(log):
        if choose(row) == arm:
            learn(row)
            earned.append(reward)
    return float(np.mean(earned))


def by_mabwiser(log: Log) -> float:
    bandit = MAB(list(range(ARMS)), LearningPolicy.LinUCB(alpha=1, l2_lambda=1))
    bandit.fit([0], [0], np.zeros((1, len(FIELDS))))
    return replayed(
        log,
        lambda row: bandit.predict(log[row][2][None]),
        lambda row: bandit.partial_fit([log[row][0]], [log[row][1]], log[row][2][None]),
    )


def by_vowpal_wabbit(log: Log, lines: list[str]) -> float:
    """It has no LinUCB. This is its linear model for each arm, with ε-greedy exploration."""
    learner = vowpalwabbit.Workspace(f"--cb_explore {ARMS} --epsilon 0.05 --quiet")
    draws = np.random.default_rng(0).random(len(log)).tolist()

    def choose(row: int) -> int:
        chances = learner.predict(lines[row])
        return int(draws[row] * 20 * ARMS) if draws[row] < 0.05 else int(chances.index(max(chances)))

    return replayed(log, choose, lambda row: learner.learn(f"{log[row][0] + 1}:{-log[row][1]}:0.5 {lines[row]}"))


def per_arm(_: Path | None) -> Iterator[Race]:
    random = np.random.default_rng(4)
    contexts, arms = random.uniform(-1, 1, (DECISIONS, len(FIELDS))).round(3), random.integers(ARMS, size=DECISIONS)
    means = np.einsum("ij,ij->i", contexts, random.normal(0, 0.3, (ARMS, len(FIELDS)))[arms])
    rewards = (means + random.normal(0, 0.1, DECISIONS)).round(3)
    FOLDER.mkdir(exist_ok=True)
    frame = pd.DataFrame(contexts, columns=FIELDS).assign(arm=arms, reward=rewards, propensity=1 / ARMS)
    frame.to_csv(FOLDER / "log.csv", index=False)
    command = ["bandit", "replay", FOLDER / "log.csv", f"~ {' + '.join(FIELDS)} - 1", "--reward", "value"]
    ours = partial(covey, *command, "--per-arm", "--raw", "--alpha", 1, *(f"--context={f}=-1:1" for f in FIELDS))

    log = list(zip(arms.tolist(), rewards.tolist(), contexts, strict=True))
    lines = ["| " + " ".join(f"{name}:{value}" for name, value in zip(FIELDS, row, strict=True)) for row in contexts]
    work, earned = f"per-arm LinUCB, {ARMS} arms, {DECISIONS:,} decisions", ours()["estimate"]
    # They break the first ties in other ways, and so learn from other rows.
    for peer, theirs, tolerance in [
        ("MABWiser", partial(by_mabwiser, log), 0.05),
        ("Vowpal Wabbit", partial(by_vowpal_wabbit, log, lines), 0.35),
    ]:
        np.testing.assert_allclose(theirs(), earned, rtol=tolerance)
        yield race(work, peer, ours, theirs, runs=2)
