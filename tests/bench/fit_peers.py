"""Fits beside DuckDB, pandas with scikit-learn, and a bare scan."""

import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import shapes
from shapes import Model, Tables
from sklearn.linear_model import LinearRegression
from timing import Race, covey, race


def estimates(model: Model, file: Path) -> np.ndarray:
    return np.array([term["estimate"] for term in covey(*model.arguments(), "--db", file)["terms"]])


def open_in_duckdb(file: Path) -> duckdb.DuckDBPyConnection:
    duck = duckdb.connect(file.with_suffix(".duckdb"))
    if not duck.execute("SHOW TABLES").fetchall():
        for name, frame in shapes.loaded(file).items():
            duck.from_df(frame).create(name)
        duck.execute("CHECKPOINT")
    return duck


def pairs(size: int) -> list[tuple[int, int]]:
    return [(i, j) for j in range(size) for i in range(j + 1)]


def flat_sql(model: Model) -> str:
    z = ["", *(f"{column}::DOUBLE" for column in [*model.features, model.label])]
    sums = [f"sum({' * '.join(filter(None, (z[i], z[j])))})" if j else "count(*)" for i, j in pairs(len(z))]
    return f"SELECT {', '.join(sums)} FROM {model.join}"


def factorised_sql(model: Model) -> str:
    """Sums the facts by store and day, then by store, and multiplies each dimension in as late as it can."""
    z = ["", *model.features, model.label]
    stages = [("ui", "items USING (item)", "store, day, "), ("w", "weather USING (store, day)", "store, ")]
    source, known = "sales", {0}
    for prefixes, join, keys in [*stages, ("st", "stores USING (store) JOIN towns USING (town)", "")]:
        new = {i for i, name in enumerate(z) if name and name[0] in prefixes}
        sums = []
        for i, j in pairs(len(z)):
            if {i, j} <= known | new:
                below = sorted(k if k in known else 0 for k in (i, j))
                factors = [z[k] for k in (i, j) if k in new] + ["p{}_{}".format(*below)] * (source != "sales")
                sums.append((f"sum({' * '.join(factors)})" if factors else "count(*)") + f" AS p{i}_{j}")
        source, known = f"(SELECT {keys}{', '.join(sums)} FROM {source} JOIN {join} GROUP BY ALL)", known | new
    return source


def solved_by_duckdb(duck: duckdb.DuckDBPyConnection, sql: str, model: Model) -> np.ndarray:
    matrix = np.zeros((len(model.features) + 2,) * 2)
    for (i, j), total in zip(pairs(len(matrix)), duck.execute(sql).fetchall()[0], strict=True):
        matrix[i, j] = matrix[j, i] = total
    return np.linalg.solve(matrix[:-1, :-1], matrix[:-1, -1])


def against_duckdb(work: str, model: Model, file: Path, factorised: bool = False) -> Race:
    sql = factorised_sql(model) if factorised else flat_sql(model)
    with open_in_duckdb(file) as duck:
        ours, theirs = partial(estimates, model, file), partial(solved_by_duckdb, duck, sql, model)
        np.testing.assert_allclose(ours(), theirs(), rtol=1e-5, atol=1e-7)
        return race(work, "DuckDB, factorised by hand" if factorised else "DuckDB, flat join", ours, theirs)


def solved_by_scikit_learn(tables: Tables) -> np.ndarray:
    flat = tables["sales"].merge(tables["items"]).merge(tables["weather"])
    flat = flat.merge(tables["stores"].merge(tables["towns"]))
    fit = LinearRegression(copy_X=False).fit(flat[shapes.RETAIL.features], flat[shapes.RETAIL.label])
    return np.array([fit.intercept_, *fit.coef_])


def scan(file: Path, part: int, parts: int) -> None:
    with closing(sqlite3.connect(file)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_schema").fetchall():
            counts = ", ".join(f"count({column[1]})" for column in database.execute(f"PRAGMA table_info({table})"))
            (rows,) = database.execute(f"SELECT max(rowid) FROM {table}").fetchone()
            ends = rows * part // parts, rows * (part + 1) // parts
            database.execute(f"SELECT {counts} FROM {table} WHERE rowid > ? AND rowid <= ?", ends).fetchall()


def scan_on_all_cores(file: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda part: scan(file, part, cores), range(cores)))


def lastfm(public: Path | None) -> Iterator[Race]:
    if public:
        yield against_duckdb("Last.fm L1", shapes.L1, shapes.lastfm(public))
        yield against_duckdb("Last.fm L2", shapes.L2, shapes.lastfm(public))


def retail(_: Path | None) -> Iterator[Race]:
    work, file = "retail snowflake, 5M rows, 30 features", shapes.retail(5_000_000)
    yield against_duckdb(work, shapes.RETAIL, file)
    yield against_duckdb(work, shapes.RETAIL, file, factorised=True)
    ours, theirs = partial(estimates, shapes.RETAIL, file), partial(solved_by_scikit_learn, shapes.loaded(file))
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-5, atol=1e-7)
    yield race(work, "pandas with scikit-learn", ours, theirs, runs=2)
    yield race(work, "a bare SQLite scan", ours, partial(scan_on_all_cores, file), runs=5)


def star(_: Path | None) -> Iterator[Race]:
    work, file = "star on text keys, 3M rows, 20 features", shapes.text_star(3_000_000)
    yield against_duckdb(work, shapes.STAR, file)
    yield race(work, "a bare SQLite scan", partial(estimates, shapes.STAR, file), partial(scan_on_all_cores, file))
