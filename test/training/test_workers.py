"""Training's processes: results come in order, and nothing hangs or stays when one dies."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from bilas_ros.core.errors import BilasError
from bilas_ros.training.workers import spread

MORE_THAN_A_PIPE_HOLDS = 20_000_000


def nap(seconds):
    time.sleep(seconds)
    return seconds, os.getpid()


def refuse(job):
    raise BilasError(f"no room for {job}")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_work(_):
    die()


def die_while_sending(job):
    """The first result is held by the test, so nobody reads the second."""
    if job:
        time.sleep(0.3)
        threading.Timer(0.3, die).start()
    return bytes(job * MORE_THAN_A_PIPE_HOLDS)


class DiesOnArrival:
    def __reduce__(self):
        return die, ()


@pytest.fixture(autouse=True)
def no_worker_is_left():
    yield
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("jobs", [[], [0], [0.3, 0.002, 0.001, 0, 0.05, 0.003]])
def test_results_keep_the_order_of_their_jobs(jobs):
    results = list(spread(nap, jobs, 3))
    assert [seconds for seconds, _ in results] == jobs
    assert len({process for _, process in results}) == min(len(jobs), 3)


def test_a_refusal_reaches_the_user_as_it_is():
    with pytest.raises(BilasError, match=r"^no room for a$"):
        list(spread(refuse, ["a", "b"], 2))


@pytest.mark.parametrize(
    "work",
    [partial(max, DiesOnArrival(), bytes(MORE_THAN_A_PIPE_HOLDS)), die_at_work, die_while_sending],
    ids=["starting", "working", "sending"],
)
def test_a_worker_that_is_killed_ends_the_work_with_its_likely_cause(work):
    with pytest.raises(BilasError, match="memory"):
        for _ in spread(work, [0, 1], 2):
            for worker in multiprocessing.active_children():
                worker.join(1)


def test_stopping_early_does_not_wait_for_the_jobs():
    results = spread(nap, [0, 3600, 3600], 2)
    assert next(results)[0] == 0
    results.close()


def test_the_workers_leave_quietly_when_their_parent_is_killed():
    program = """if True:
        import os, time
        from bilas_ros.training.workers import spread
        for _ in spread(time.sleep, [0, 0.2, 0.2, 0.2], 3):
            os.kill(os.getpid(), 9)
    """
    # This returns once no process holds the output any more.
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")
