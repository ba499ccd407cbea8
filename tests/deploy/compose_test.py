"""Brings up deploy/compose.yaml with five owners, breaks it, and holds its fits against NumPy on the pooled rows."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROJECT = f"coveytest{os.getpid()}"
FORMULA = "units ~ price + rating + temperature + floor_area + section"
JOIN = "sales JOIN items USING (item) JOIN days USING (day) JOIN branches USING (branch)"
FLAT = f"SELECT units, 1, price, rating, temperature, floor_area, section = 'garden' FROM {JOIN}"


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def compose(*arguments: str) -> str:
    program = ["docker", "compose"] if succeeds("docker", "compose", "version") else ["docker-compose"]
    return run(*program, "-p", PROJECT, "-f", str(ROOT / "deploy/compose.yaml"), *arguments)


def base_image() -> str:
    pulled, made = "debian:12-slim", "covey-base:12"
    if succeeds("docker", "image", "inspect", made):
        return made
    if succeeds("docker", "pull", pulled):
        return pulled
    script = (
        'root=$(mktemp -d); trap \'rm -rf "$root"\' EXIT; debootstrap --variant=minbase bookworm "$root";'
        f'chmod 755 "$root"; chroot "$root" apt-get clean; tar -C "$root" -c . | docker import - {made}'
    )
    run(*([] if os.geteuid() == 0 else ["sudo"]), "bash", "-eo", "pipefail", "-c", script)
    return made


class Federation:
    def __init__(self, folder: Path) -> None:
        analyst = compose("ps", "-a", "-q", "analyst")
        status = run("docker", "wait", analyst)
        self.report = run("docker", "logs", analyst)
        assert status == "0", compose("logs")
        self.coordinator = compose("ps", "-q", "coordinator")
        self.containers: dict[str, str] = {}
        self.rows: dict[str, np.ndarray] = {}
        for container in compose("ps", "-q", "owner").split():
            state = run("docker", "exec", container, "covey-client", "status", "--dir", "/state/owner", "--json")
            name = json.loads(state)["name"]
            self.containers[name] = container
            shard = folder / f"{name}.db"
            with shard.open("wb") as file:
                subprocess.run(["docker", "exec", container, "cat", "/state/shard.db"], stdout=file, check=True)
            with closing(sqlite3.connect(shard)) as database:
                self.rows[name] = np.array(database.execute(FLAT).fetchall())

    def covey(self, *arguments: str) -> Any:  # noqa: ANN401
        return json.loads(run("docker", "exec", self.coordinator, "covey", *arguments, "--json"))

    def fit(self, *options: str) -> Any:  # noqa: ANN401
        return self.covey("fit", FORMULA, "--from", JOIN, *options)

    def check(self, fit: dict[str, Any], owners: set[str]) -> None:
        assert set(fit["bytes_sent"]) == owners and fit["masked"], fit
        pooled = np.vstack([self.rows[owner] for owner in owners])
        wanted = np.linalg.lstsq(pooled[:, 1:], pooled[:, 0], rcond=None)[0]
        assert fit["rows"] == len(pooled)
        np.testing.assert_allclose([term["estimate"] for term in fit["terms"]], wanted, rtol=1e-9)


@contextmanager
def brought_up(owners: int) -> Iterator[Federation]:
    try:
        compose("up", "-d", "--scale", f"owner={owners}")
        with tempfile.TemporaryDirectory() as folder:
            yield Federation(Path(folder))
    finally:
        compose("down", "--volumes")


def generated_shards_survive_faults() -> None:
    with brought_up(5) as federation:
        everyone = set(federation.rows)
        assert len({rows[:, 0].sum() for rows in federation.rows.values()}) == 5
        assert "200 pulls" in federation.report, federation.report
        first = next(job for job in federation.covey("jobs")["jobs"] if job["is_fit"])
        federation.check(federation.covey("show", first["id"]), everyone)

        cut, network = federation.containers["owner-2"], f"{PROJECT}_default"
        run("docker", "network", "disconnect", network, cut)
        waiting = federation.fit("--wait", "--detach")["id"]
        run("docker", "kill", federation.coordinator)
        run("docker", "start", federation.coordinator)
        while not succeeds("docker", "exec", federation.coordinator, "covey", "analysts"):
            time.sleep(0.2)
        federation.check(federation.fit("--quorum", "4", "--wait"), everyone - {"owner-2"})
        try:
            raise AssertionError(f"a fit did without an owner: {federation.fit()}")
        except RuntimeError as refusal:
            assert "owner-2 is offline" in str(refusal), refusal

        run("docker", "network", "connect", network, cut)
        federation.check(federation.covey("show", waiting), everyone)
        assert federation.covey("bandit", "show", "window")["pulls"] == 200


def mounted_files_are_the_shards(data: Path) -> None:
    run(str(ROOT / "build/bin/covey"), "demo", "--write", str(data))
    (data / "west.db").unlink()
    with closing(sqlite3.connect(data / "south.db")) as database, database:
        database.execute("DELETE FROM sales WHERE rowid > 1234")
    with brought_up(2) as federation:
        assert [len(federation.rows[owner]) for owner in ("owner-1", "owner-2")] == [200_000, 1234]
        federation.check(federation.fit(), {"owner-1", "owner-2"})


def the_packaged_demo_runs() -> None:
    assert "600,000 rows" in run("docker", "run", "--rm", "--network", "none", PROJECT)
    assert run("docker", "run", "--rm", PROJECT, "id", "-u") != "0"


def main() -> None:
    data = Path(tempfile.mkdtemp())
    data.chmod(0o755)
    os.umask(0o022)
    os.environ.update(COVEY_BASE=base_image(), COVEY_IMAGE=PROJECT, COVEY_DATA=str(data), COVEY_DASHBOARD_PORT="0")
    os.environ.setdefault("COVEY_PACKAGES", "given")
    try:
        compose("build", "--force-rm")
        the_packaged_demo_runs()
        generated_shards_survive_faults()
        mounted_files_are_the_shards(data)
    finally:
        succeeds("docker", "rmi", PROJECT)
        shutil.rmtree(data)
    print("3 passed, 0 failed")


if __name__ == "__main__":
    main()
