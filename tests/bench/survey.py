"""Times each feature through its command, on a small and a large input."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import bandit_peers
import numpy as np
import pandas as pd
import shapes
from shapes import RETAIL, STAR
from timing import BUILD, covey

Command = list[object]
# What is timed, and the command for a size of 1 and of 10.
Case = tuple[str, Callable[[int], Command]]


def cost(command: Command) -> str:
    """GNU time is the parent, because a child of this process would count this one's memory too."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", "-o", report.name, *map(str, command)]
        subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        return f"{time.perf_counter() - start:.3f} s, {int(report.read()) / 1024:.0f} MB"


def fit(formula: str, join: str, file: Path, *options: object) -> Command:
    return ["covey", "fit", formula, "--from", join, "--db", file, *options]


def on_retail(formula: str, *options: str) -> Callable[[int], Command]:
    return lambda size: fit(formula, RETAIL.join, shapes.retail(500_000 * size), *options)


def in_plain_sql(size: int) -> Command:
    return fit("units ~ i0 + w0 + s0", RETAIL.join, shapes.retail(50_000 * size), "--engine", "sql")


def on_star(size: int, customers: int = 50_000, skewed: bool = False) -> Command:
    return ["covey", *STAR.arguments(), "--db", shapes.text_star(300_000 * size, customers, skewed)]


def through_a_view(size: int) -> Command:
    file = shapes.stored(f"view-{size}", lambda: shapes.loaded(shapes.retail(500_000 * size)))
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE VIEW IF NOT EXISTS large AS SELECT * FROM sales WHERE units > 1")
    return fit("units ~ i0 + i1 + i2", "large JOIN items USING (item)", file)


def triangles(size: int) -> Command:
    def make() -> shapes.Tables:
        random, edges = np.random.default_rng(5), 50_000 * size
        ends = {end: random.integers(edges // 20, size=edges) for end in "ab"}
        return {"e": pd.DataFrame({**ends, "w": random.random(edges)})}

    join = "e r JOIN e s ON s.a = r.b JOIN e t ON t.a = s.b AND t.b = r.a"
    return fit("r.w ~ s.w + t.w", join, shapes.stored(f"edges-{size}", make))


def wide(size: int) -> Command:
    rows = 2000 * size
    file = shapes.stored(
        f"wide-{size}", lambda: {"t": pd.DataFrame(shapes.measures(np.random.default_rng(6), "x", 1001, rows))}
    )
    return fit("x0 ~ .", "t", file)


def simulated(arms: int, features: int, rounds: int) -> Command:
    random = np.random.default_rng(7)
    x = random.random((arms, features)).round(4)
    return ["covey", *bandit_peers.experiment(x, random.random(features), rounds)]


def thompson(size: int) -> Command:
    random, rows, log = np.random.default_rng(8), 10_000 * size, bandit_peers.FOLDER / "clicks.csv"
    clicks = {"arm": random.integers(80, size=rows), "reward": random.binomial(1, 0.05, rows), "propensity": 1 / 80}
    pd.DataFrame(clicks).to_csv(log, index=False)
    return ["covey", "bandit", "replay", log, "--reward", "click", "--policy", "thompson"]


def orders_csv(size: int) -> Path:
    file = shapes.text_star(300_000 * size)
    if not file.with_suffix(".csv").exists():
        shapes.loaded(file)["orders"].to_csv(file.with_suffix(".csv"), index=False)
    return file.with_suffix(".csv")


def imported(size: int) -> Command:
    return ["covey-client", "import", orders_csv(size), "--db", bandit_peers.FOLDER / "imported.db", "--replace"]


def predicted(size: int) -> Command:
    file = shapes.retail(500_000 * size)
    model = covey("fit", "units ~ i0 + i1 + i2", "--from", "sales JOIN items USING (item)", "--db", file)
    return ["covey", "predict", model["id"], "--db", file]


def in_sim(size: int) -> Command:
    def make() -> shapes.Tables:
        return {"t": pd.DataFrame(shapes.measures(np.random.default_rng(9), "x", 2, 100))}

    files = [shapes.stored(f"small-{owner}", make) for owner in range(3 * size)]
    return ["covey", "sim", *files, "--", "covey", "fit", "x0 ~ x1", "--from", "t"]


def in_federation(size: int) -> Command:
    return ["covey", "sim", "--open", shapes.retail(500_000 * size), "--", "covey", *RETAIL.arguments()]


def in_extension(size: int) -> Command:
    select = "SELECT length(covey_cofactors(store, day, item, units)) FROM sales"
    return ["sqlite3", shapes.retail(500_000 * size), f".load {BUILD}/lib/covey", select]


def cases() -> Iterator[Case]:
    everything = f"units ~ {' + '.join(RETAIL.features)}"
    yield "retail, 30 features: 0.5M and 5M rows", on_retail(everything)
    yield "the same through a daemon, which `sim` starts", in_federation
    yield "the same with `--cv`", on_retail(everything, "--cv")
    yield "the same with `--pooled weather`", on_retail(everything, "--pooled", "weather")
    yield "the same in double-double, for an aliased term", on_retail(everything + " + I(2 * w0)")
    yield "on it, a cubic model across tables", on_retail("units ~ (i0 + w0 + s0)^3 + I(w0^2) + I(w0^3)")
    yield "on it, 120 levels", on_retail("units ~ w0 + factor(day)")
    yield "on it, 120 levels times a number", on_retail("units ~ w0 * factor(day)")
    yield "on it, 100 and 1,000 levels", on_retail("units ~ w0 + factor(store)")

    yield "its facts through a view", through_a_view
    yield "its facts through the extension", in_extension
    yield "`predict` for its facts", predicted
    yield "`--engine sql`, 3 features: 50,000 and 0.5M rows", in_plain_sql
    yield "star on text keys: 0.3M and 3M rows", on_star
    yield "the same with skewed keys", partial(on_star, skewed=True)
    yield "the same with 0.2M and 2M customers", lambda size: on_star(size, 200_000 * size)
    yield "`import` of its facts", imported
    yield "triangles among 50,000 and 500,000 edges", triangles
    yield "1,000 features: 2,000 and 20,000 rows", wide
    yield "LinUCB, 10 arms, d = 2: 0.1M and 1M rounds", lambda size: simulated(10, 2, 100_000 * size)
    yield "LinUCB, 0.1M and 1M arms, d = 8: 1,000 rounds", lambda size: simulated(100_000 * size, 8, 1000)
    yield "LinUCB, 1,000 and 10,000 arms, d = 256: 300 rounds", lambda size: simulated(1000 * size, 256, 300)
    yield "Thompson sampling, 80 levels: 10,000 and 100,000 decisions", thompson
    yield "`sim` with a fit: 3 and 30 owners", in_sim


def table(only: str = "") -> str:
    os.environ["PATH"] = f"{BUILD}/bin:{os.environ['PATH']}"
    rows = ""
    for name, command in cases():
        if only in name:
            row = f"| {name} | {cost(command(1))} | {cost(command(10))} |\n"
            print(row, end="", flush=True)
            rows += row
    return rows


if __name__ == "__main__":
    table(sys.argv[1])
