"""A masked fit beside Flower's SecAgg+.

Flower's clients are called in this process, with their rows in NumPy arrays, so it pays for no network, TLS or disk.
"""

import logging
import subprocess
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import shapes
from flwr.app import ConfigRecord, Context, Message, RecordDict
from flwr.client import NumPyClient
from flwr.client.mod import secaggplus_mod
from flwr.clientapp import ClientApp
from flwr.common import ndarrays_to_parameters
from flwr.compat.common.recorddict_compat import parameters_to_arrayrecord
from flwr.server import LegacyContext
from flwr.server.compat.grid_client_proxy import GridClientProxy
from flwr.server.strategy import FedAvg
from flwr.server.workflow import SecAggPlusWorkflow
from flwr.server.workflow.constant import MAIN_CONFIGS_RECORD, MAIN_PARAMS_RECORD, Key
from flwr.supercore.task_identity import TaskIdentity
from timing import BUILD, Race, covey, race

OWNERS, ROWS = 10, 2000
MODEL = shapes.Model("y", shapes.names("x", 30), "t")


class Owner(NumPyClient):  # type: ignore[misc]
    def __init__(self, rows: np.ndarray) -> None:
        self.z = np.c_[np.ones(len(rows)), rows]

    def fit(self, parameters: object, config: object) -> tuple[list[np.ndarray], int, dict[str, float]]:
        return [(self.z.T @ self.z / len(self.z))[np.triu_indices(self.z.shape[1])]], len(self.z), {}


class DirectGrid:
    run = SimpleNamespace(run_id=1)

    def __init__(self, shards: list[np.ndarray]) -> None:
        clients = {node: Owner(rows).to_client() for node, rows in enumerate(shards, start=2)}
        self.app = ClientApp(client_fn=lambda context: clients[context.node_id], mods=[secaggplus_mod])
        self.contexts = {node: Context(1, node, {}, RecordDict(), {}) for node in clients}

    def send_and_receive(self, messages: Iterable[Message], timeout: float | None = None) -> list[Message]:
        return [self.app(deepcopy(message), self.contexts[message.metadata.dst_node_id]) for message in messages]


def solved_by_flower(grid: Any) -> np.ndarray:  # noqa: ANN401
    context = LegacyContext(Context(1, 1, {}, RecordDict(), {}), strategy=FedAvg())
    for node in grid.contexts:
        context.client_manager.register(GridClientProxy(node, grid, 1))
    context.state.config_records[MAIN_CONFIGS_RECORD] = ConfigRecord({Key.CURRENT_ROUND: 1})
    context.state.array_records[MAIN_PARAMS_RECORD] = parameters_to_arrayrecord(ndarrays_to_parameters([]), True)
    SecAggPlusWorkflow(num_shares=1.0, reconstruction_threshold=0.6, max_weight=ROWS)(grid, context)
    matrix = np.zeros((len(MODEL.features) + 2,) * 2)
    matrix[np.triu_indices(len(matrix))] = context.state.array_records[MAIN_PARAMS_RECORD].to_numpy_ndarrays()[0]
    matrix += np.triu(matrix, 1).T
    return np.linalg.solve(matrix[:-1, :-1], matrix[:-1, -1])


def shard(owner: int) -> shapes.Tables:
    """Of a size that Flower does not clip."""
    x = np.random.default_rng(owner).normal(size=(ROWS, 31))
    x[:, -1] += x[:, :-1].mean(axis=1)
    return {"t": pd.DataFrame(x, columns=[*MODEL.features, MODEL.label])}


def masked(_: Path | None) -> Iterator[Race]:
    logging.getLogger("flwr").setLevel(logging.ERROR)
    TaskIdentity.run_id = TaskIdentity.node_id = TaskIdentity.task_id = 1
    files = [shapes.stored(f"owner{owner}", partial(shard, owner)) for owner in range(OWNERS)]
    theirs = partial(solved_by_flower, DirectGrid([shard(owner)["t"].to_numpy() for owner in range(OWNERS)]))
    with subprocess.Popen([BUILD / "bin/covey", "sim", *files], stdout=subprocess.PIPE, text=True) as federation:
        try:
            assert federation.stdout
            ours = partial(covey, *MODEL.arguments(), "--profile", federation.stdout.readline().split("=")[1].strip())
            # Flower rounds each sum to 22 bits.
            np.testing.assert_allclose([term["estimate"] for term in ours()["terms"]], theirs(), atol=1e-4)
            yield race("masked fit over 10 owners, 30 features", "Flower with SecAgg+", ours, theirs, runs=5)
        finally:
            federation.terminate()
