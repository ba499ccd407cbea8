"""The databases that the benchmarks generate or load."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from timing import BUILD

Tables = dict[str, pd.DataFrame]


@dataclass
class Model:
    label: str
    features: list[str]
    join: str

    def arguments(self) -> list[str]:
        return ["fit", f"{self.label} ~ {' + '.join(self.features)}", "--from", self.join]


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{j}" for j in range(count)]


def measures(random: np.random.Generator, prefix: str, count: int, rows: int) -> dict[str, np.ndarray]:
    return {name: random.normal(10 * j, 1 + j, rows).round(3) for j, name in enumerate(names(prefix, count))}


def stored(name: str, make: Callable[[], Tables]) -> Path:
    """The SQLite file of these tables, which is made once."""
    file = BUILD / "bench-data" / f"{name}.db"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(file.with_suffix(".draft"))) as database:
            for table, frame in make().items():
                frame.to_sql(table, database, index=False, if_exists="replace", chunksize=200_000)
        file.with_suffix(".draft").rename(file)
    return file


def loaded(file: Path) -> Tables:
    with closing(sqlite3.connect(file)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {table: pd.read_sql(f"SELECT * FROM {table}", database) for table in tables}


RETAIL = Model(
    "units",
    names("s", 10) + names("t", 12) + names("i", 3) + names("w", 5),
    "sales JOIN stores USING (store) JOIN towns USING (town) JOIN items USING (item) JOIN weather USING (store, day)",
)


def retail(facts: int) -> Path:
    """A snowflake in the manner of the F paper's retailer, with its facts in random order and no index."""

    def make() -> Tables:
        random, stores = np.random.default_rng(1), max(facts // 5000, 10)
        sizes = {"store": stores, "day": 120, "item": 5000}
        store, day = np.divmod(np.arange(stores * 120), 120)
        sales = {key: random.integers(size, size=facts) for key, size in sizes.items()}
        town = random.integers(800, size=stores)
        return {
            "sales": pd.DataFrame({**sales, "units": random.exponential(6, facts).round(2)}),
            "stores": pd.DataFrame({"store": range(stores), "town": town, **measures(random, "s", 10, stores)}),
            "towns": pd.DataFrame({"town": range(800), **measures(random, "t", 12, 800)}),
            "items": pd.DataFrame({"item": range(5000), **measures(random, "i", 3, 5000)}),
            "weather": pd.DataFrame({"store": store, "day": day, **measures(random, "w", 5, len(day))}),
        }

    return stored(f"retail-{facts}", make)


STAR = Model(
    "amount",
    names("c", 6) + names("p", 8) + names("b", 6),
    "orders JOIN customers USING (customer) JOIN products USING (product) JOIN branches USING (branch)",
)


def text_star(facts: int, customers: int = 50_000, skewed: bool = False) -> Path:
    def make() -> Tables:
        random = np.random.default_rng(2)
        tables = {"orders": pd.DataFrame({"amount": random.exponential(40, facts).round(2)})}
        shape = [("customers", "customer", customers, 6), ("products", "product", 5000, 8)]
        for table, key, rows, width in [*shape, ("branches", "branch", 200, 6)]:
            codes = np.array([f"{key[:4].upper()}-{number:07d}" for number in random.permutation(rows)], dtype=object)
            tables[table] = pd.DataFrame({key: codes, **measures(random, key[0], width, rows)})
            places = random.zipf(1.2, facts) % rows if skewed else random.integers(rows, size=facts)
            tables["orders"][key] = codes[places]
        return tables

    return stored(f"star-{facts}-{customers}-{skewed}", make)


FRIENDS = "user_artists a JOIN user_friends f ON f.userID = a.userID JOIN user_artists b ON b.userID = f.friendID"
L1 = Model("a.weight", ["a.userID", "a.artistID", "f.friendID", "b.artistID", "b.weight"], FRIENDS)
L2 = Model(
    L1.label,
    L1.features + [f"{tags}.{column}" for tags in ("ta", "tb") for column in ("tagID", "month")],
    FRIENDS
    + "".join(
        f" JOIN user_taggedartists t{side} ON t{side}.userID = {side}.userID AND t{side}.artistID = {side}.artistID"
        for side in "ab"
    ),
)


def lastfm(public: Path) -> Path:
    tables = ("user_artists", "user_friends", "user_taggedartists")
    return stored("lastfm", lambda: {name: pd.read_table(public / "lastfm" / f"{name}.dat") for name in tables})
