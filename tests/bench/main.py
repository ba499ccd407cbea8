"""Times Covey beside its peers, after checking that their answers agree."""

import argparse
import os
import re
import subprocess
from pathlib import Path

import bandit_peers
import fit_peers
import flower_peer
import survey
from matplotlib import rc_context
from matplotlib.figure import Figure
from timing import BUILD, Race

DOCS = BUILD.parent / "docs"
RACES = {
    "lastfm": fit_peers.lastfm,
    "retail": fit_peers.retail,
    "star": fit_peers.star,
    "flower": flower_peer.masked,
    "linucb": bandit_peers.shared,
    "per-arm": bandit_peers.per_arm,
}


def ratio(race: Race) -> str:
    times = race.theirs / race.ours
    return f"{times:.{0 if times > 20 else 1 if times > 2 else 2}f}×"


def row(race: Race) -> str:
    return f"| {race.work} | {race.peer} | {race.ours:.3f} s | {race.theirs:.3f} s | {ratio(race)} |\n"


def write_table(name: str, rows: str) -> None:
    """Replaces the rows of the table that follows the comment with this name."""
    page = DOCS / "performance.md"
    page.write_text(re.sub(rf"(<!-- {name} -->\n\n.*\n.*\n)(\|.*\n)*", lambda m: m[1] + rows, page.read_text()))


def write_chart(races: list[Race]) -> None:
    figure = Figure(figsize=(9, 0.3 * len(races) + 0.8), layout="constrained")
    axes = figure.subplots()
    labels = [f"{race.work}: {race.peer}" for race in races]
    bars = axes.barh(labels, [race.theirs / race.ours - 1 for race in races], left=1, color="#1d5fc2")
    axes.bar_label(bars, [ratio(race) for race in races], padding=3)
    axes.set(xscale="log", xlim=(0.25, 500), xlabel="the peer's time over Covey's")
    axes.set_xticks([1, 10, 100], ["1×", "10×", "100×"])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "covey"}):
        figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    os.environ["XDG_STATE_HOME"] = str(BUILD / "bench-data")  # Where fits are kept.
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"peers, or some of them ({', '.join(RACES)}); survey; or services")
    parser.add_argument("--public", type=Path, help="a folder with the public sets, in lastfm/ and movielens/")
    given = parser.parse_args()
    parts = given.parts or ["peers"]
    if unknown := set(parts) - {*RACES, "peers", "survey", "services"}:
        parser.error(f"there is no part {unknown.pop()}")

    races = []
    for name, measure in RACES.items():
        for race in measure(given.public) if name in parts or "peers" in parts else []:
            print(row(race), end="", flush=True)
            races.append(race)
    if "peers" in parts:
        write_table("peers", "".join(map(row, races)))
        write_chart(races)
    if "survey" in parts:
        write_table("survey", survey.table())
    if "services" in parts:
        subprocess.run([BUILD / "tests/covey_bench"], check=True)


if __name__ == "__main__":
    main()
