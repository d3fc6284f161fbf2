"""Run independent jobs on this machine's cores or on a Dask cluster, with the same result on either."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.core.parallel import thread_pool

CONNECT_SECONDS = 10

Scheduler = Any  # None for this machine, or the address of a Dask scheduler, or a `distributed.Client`.


@contextmanager
def connected(scheduler: Scheduler) -> Iterator[Scheduler]:
    """Turn an address into a client. Enter it before long work, so that a wrong address fails at once."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"no Dask scheduler answers at {scheduler}; give its address, such as tcp://host:8786"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler has no workers; start some with: dask worker {scheduler}"
            ) from None
        yield client


@contextmanager
def workers[Shared, Job, Result](
    function: Callable[[Shared, Job], Result],
    shared: Shared,
    client: Scheduler = None,
    *,
    in_turn: bool = False,
) -> Iterator[Callable[[Iterable[Job]], Iterator[Result]]]:
    """Give a function that maps jobs, in order, to `function(shared, job)`.

    A job must bring its own seed, and change nothing outside it: one whose worker is lost runs again.
    `in_turn` is for the user's own code, which may share a random state, or not be safe on threads.
    """
    if client is None and in_turn:
        yield partial(map, partial(function, shared))
        return
    if client is None:
        with _one_thread_a_job():
            yield partial(_map_locally, partial(function, shared))
        return
    import dask

    # Unlike scattered data, a task stays with the scheduler, so it outlives any worker.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "10 GB"}):
        once = client.submit(_Parcel(shared), pure=False)
    executor: Executor = client.get_executor(pure=False)
    try:
        yield lambda jobs: _map_remotely(executor, function, once, list(jobs))
    finally:
        executor.shutdown(wait=False)


class _Parcel:
    """Keeps Dask from searching the shared object for tasks of its own."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents

    def __call__(self) -> Any:
        return self.contents


def _map_locally[Job, Result](function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    with thread_pool(jobs := list(jobs)) as mapped:
        yield from mapped(function, jobs)


def _map_remotely[Result](
    executor: Executor, function: Callable[..., Result], once: Any, jobs: list[Any]
) -> Iterator[Result]:
    return executor.map(partial(_on_worker, function), [once] * len(jobs), list(map(_Parcel, jobs)))


def _on_worker[Shared, Job, Result](
    function: Callable[[Shared, Job], Result], shared: Shared, job: _Parcel
) -> Result:
    _one_thread_a_job()  # Never undone, as the worker's other threads may be within jobs.
    return function(shared, job())


def _one_thread_a_job() -> ExitStack:
    """Jobs keep the cores busy by themselves. Libraries would also add up in another order on more threads."""
    undo = ExitStack()
    undo.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
    if torch := sys.modules.get("torch"):
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
    return undo


@cache
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import adds one."""
    return ThreadpoolController()
