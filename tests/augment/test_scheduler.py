"""A real Dask cluster on this machine, with separate worker processes."""

import os
import signal
import socket
import time

import numpy as np
import pytest

import augment
from augment.core import jobs
from augment.pipeline.generation import filling
from augment.pipeline.simulation import run as simulation
from tests.machines import bearings, plant

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as connection:
        yield connection


@pytest.fixture(autouse=True)
def many_chunks(monkeypatch):
    monkeypatch.setattr(filling, "CHUNK_VALUES", 1)
    monkeypatch.setattr(simulation, "CHUNK_VALUES", 1)


def process_of(shared, job):
    time.sleep(0.05)
    return os.getpid()


def test_jobs_run_in_the_workers(client):
    with jobs.workers(process_of, None, client) as run:
        assert set(run(range(20))) == set(client.run(os.getpid).values())


@pytest.mark.parametrize(
    ("machine", "method"), [(bearings, "default"), (plant, "default"), (bearings, "wgan-gp")]
)
def test_generate_equals_the_local_result(client, machine, method):
    options = {"method": method, "per_class": 60, "steps": 20, "seed": 3}
    here, there = (augment.generate(machine(), scheduler=where, **options) for where in (None, client))
    assert there.X.tobytes() == here.X.tobytes()
    assert there.settings == here.settings


def test_simulate_equals_the_local_result_through_the_command(client, run):
    line = "simulate --bearing 6205 --per-class 20 --out "
    assert run(line + "here.npz").exit_code == 0
    assert run(line + f"there.npz --scheduler {client.scheduler.address}").exit_code == 0
    assert np.load("there.npz")["X"].tobytes() == np.load("here.npz")["X"].tobytes()


def test_evaluate_equals_the_local_result(client):
    rng = np.random.default_rng(0)
    # Labels that mean nothing leave the networks undecided, so any difference in training shows.
    data = augment.Windows(plant(30).X, rng.permutation(plant(30).y), group=np.arange(90) % 2)
    methods = {"dann": None, "mine": lambda train, seed: train[::2]}
    options = {"methods": methods, "classifier": "source-only", "steps": 10, "seeds": 1}
    here, there = (augment.evaluate(data, scheduler=where, **options).runs for where in (None, client))
    assert there.equals(here)


def test_a_worker_killed_midway_changes_nothing(client):
    before, killed = set(client.run(os.getpid).values()), []

    def kill_one(stage, done, total):
        if done and not killed:
            busy = max(client.processing().items(), key=lambda item: len(item[1]))
            assert busy[1], "the work ended before a worker could be killed"
            killed.append(client.run(os.getpid, workers=[busy[0]])[busy[0]])
            os.kill(killed[0], signal.SIGKILL)

    there = augment.generate(bearings(), per_class=1500, scheduler=client, progress=kill_one)
    assert killed[0] in before
    assert there.X.tobytes() == augment.generate(bearings(), per_class=1500).X.tobytes()


def test_an_error_on_a_worker_arrives_as_itself(client):
    with pytest.raises(augment.InputError, match="class hot has one window"):
        augment.generate(plant()[:21], method="smote", scheduler=client)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(augment.InputError, match=f"no Dask scheduler answers at {address}"):
            augment.generate(plant(), scheduler=address)


def test_evaluating_values_equals_the_local_result(client):
    X = np.random.default_rng(0).normal(size=(120, 1, 8))
    data = augment.Windows(X, value=X[:, 0, -1], group=np.arange(120) // 60)
    here, there = (
        augment.evaluate(data, methods=["dann"], seeds=1, steps=5, scheduler=where)
        for where in (None, client)
    )
    assert there.runs.equals(here.runs)
