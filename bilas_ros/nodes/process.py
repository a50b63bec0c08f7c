"""Runs nodes in this process, each on a thread of its own, until Ctrl-C or SIGTERM."""

from __future__ import annotations

import gc
import inspect
import os
import signal
import sys
import time
import traceback
from collections.abc import Mapping
from contextlib import ExitStack
from importlib import import_module
from threading import Event, Lock, Thread
from typing import Any

from bilas_ros.core.errors import BilasError
from bilas_ros.core.extras import needing
from bilas_ros.core.parameters import Value
from bilas_ros.core.runtime import announce_compiling, tune_for_scans

REFUSED = 2  # the exit status for a set-up that cannot work, which a restart would not mend
PIP_STEP = (
    "Beside ROS, pip belongs in a virtual environment that keeps the system's numpy: "
    "see docs/install.md, and activate that environment in every terminal."
)
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GLANCE = 0.05  # seconds between looks at whether to stop
_GOODBYES = 0.2  # seconds in which nodes that stop together have all withdrawn their topics
_LONGEST_EXIT = 4  # seconds


class Process:
    """The main thread only waits, so a signal never lands inside a callback or the compiler."""

    def __init__(self) -> None:
        self.stopping = Event()
        self._status = 0
        self._lock = Lock()
        self._running: list[tuple[Thread, Any]] = []
        for number in SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._stop)
        tune_for_scans()

    def run(self, nodes: Mapping[str, dict[str, Value]], ros_arguments: list[str]) -> int:
        """Start the nodes in order, with their parameters. Returns the exit status."""
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        try:
            rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:  # rcl's word on its arguments
            raise BilasError(str(error)) from None
        starter = Thread(target=self._guard, args=(self._start, nodes), daemon=True)
        starter.start()
        # A signal that reaches another thread would not end a wait, and only this one handles it.
        while not self.stopping.is_set():
            time.sleep(_GLANCE)
        with self._lock:
            for thread, executor in reversed(self._running):
                executor.create_task(lambda: None)  # ends its wait
                thread.join()
            # Only now: one node's thread may run another's stage.
            _destroy([node for _, executor in self._running for node in executor.get_nodes()])
        starter.join(timeout=2.0)
        if starter.is_alive():  # it is compiling, which cannot be interrupted
            os._exit(self._status)
        rclpy.shutdown()
        return self._status

    def _stop(self, *_: object) -> None:
        # A terminal and the launch system both send one, and the second must find us deaf.
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        self.stopping.set()

    def _guard(self, work: Any, *arguments: Any) -> None:
        try:
            work(*arguments)
            return
        except BilasError as error:
            print(f"error: {error}", file=sys.stderr)
            self._status = REFUSED
        except Exception:
            traceback.print_exc()
            self._status = 1
        self.stopping.set()

    def _start(self, nodes: Mapping[str, dict[str, Value]]) -> None:
        from rclpy.exceptions import NameValidationException
        from rclpy.executors import SingleThreadedExecutor

        try:
            with needing():
                modules = {name: import_module(f"bilas_ros.nodes.{name}") for name in nodes}
        except BilasError as error:
            raise BilasError(f"{error}\n{PIP_STEP}") from None
        if "numba" in sys.modules:  # the scanner has no kernels, and is 60 MB smaller without it
            announce_compiling(lambda text: print(text, file=sys.stderr))
        from bilas_ros.nodes.relay import share_process

        share_process(nodes)
        for name, parameters in nodes.items():
            try:
                with needing():
                    node = getattr(modules[name], f"{name.title()}Node")(parameters)
            except NameValidationException as error:
                raise BilasError(f"{name}: {error}") from None
            # rclpy looks up who logs. The first look takes 0.1 s, in which scans would pile up.
            inspect.stack()
            gc.freeze()  # or the collector walks numba's objects now and then, in mid-scan
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            thread = Thread(target=self._guard, args=(self._spin, node, executor), name=name)
            with self._lock:
                thread.start()
                self._running.append((thread, executor))
            if self.stopping.is_set():
                thread.join()
                return

    def _spin(self, node: Any, executor: Any) -> None:
        try:
            while not self.stopping.is_set():
                executor.spin_once()
        finally:
            node.close()


def _destroy(nodes: list[Any]) -> None:
    """Fast DDS 2.14 can spin for good if a peer withdraws a topic just as our last node goes."""
    signal.alarm(_LONGEST_EXIT)  # it would hold the GIL, so only the kernel could end it
    with ExitStack() as alive:
        for node in nodes:
            alive.enter_context(node.handle)  # its topics go now, and the node on leaving
            node.destroy_node()
        time.sleep(_GOODBYES)
    signal.alarm(0)
