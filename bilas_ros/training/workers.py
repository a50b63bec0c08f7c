"""Spreads jobs over processes, and notices the death of any of them at any moment.

The standard library's pools share one pipe and its lock among their workers, and wait for good
when one is killed while it sends. Here each has its own, which its death closes.
"""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from bilas_ros.core.errors import BilasError

Job = TypeVar("Job")
Result = TypeVar("Result")


def spread(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    """Like `map`. `work` is sent to each process once. However this ends, they end with it."""
    with ExitStack() as running:
        pipes = [_start_worker(running) for _ in range(workers)]
        try:
            for pipe in pipes:
                pipe.send(work)
            yield from _in_order(pipes, jobs)
        except (EOFError, OSError):
            raise BilasError("a worker process died. If memory ran out, lower --effort") from None


def _start_worker(running: ExitStack) -> Connection:
    context = multiprocessing.get_context("spawn")  # the ray caster's threads do not survive a fork
    ours, theirs = context.Pipe()
    worker = context.Process(target=_serve, args=(theirs,), daemon=True)
    with theirs:
        worker.start()
    running.enter_context(ours)
    running.callback(worker.join)
    running.callback(worker.kill)
    return ours


def _in_order(idle: Any, jobs: Sequence[Any]) -> Iterator[Any]:
    unsent = enumerate(jobs)
    busy: dict[Any, int] = {}
    done: dict[int, Any] = {}
    for due in range(len(jobs)):
        while due not in done:
            for pipe, (number, job) in zip(idle, unsent, strict=False):
                pipe.send(job)
                busy[pipe] = number
            idle = wait(busy)
            done |= {busy.pop(pipe): pipe.recv() for pipe in idle}
        if isinstance(done[due], BilasError):
            raise done[due]
        yield done.pop(due)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    with suppress(EOFError, ConnectionError):  # the parent was killed
        work = pipe.recv()
        while True:
            try:
                result = work(pipe.recv())
            except BilasError as error:
                result = error
            pipe.send(result)
