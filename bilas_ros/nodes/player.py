"""The player node: replays a bag's clouds and tf, never faster than the graph takes them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from bilas_ros.core.errors import BilasError
from bilas_ros.core.parameters import Value, typed_path
from bilas_ros.io.bags import Bag
from bilas_ros.io.stamped import SECOND
from bilas_ros.msg import View
from bilas_ros.nodes.base import MESSAGES, OUTPUT, BilasNode
from bilas_ros.nodes.settings import PlayerSettings
from bilas_ros.nodes.tf import MOVING, STATIC
from bilas_ros.nodes.wiring import CLOUDS

PATIENCE = 2.0  # seconds to wait for a node's answer; it may have died


class PlayerNode(BilasNode[PlayerSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("player", parameters)
        self._path = typed_path(self.settings.bag)
        try:
            with Bag(self._path) as bag:
                self._topic = bag.choose(self.settings.bag_topic)
        except BilasError as error:
            cause = str(error).replace("--topic", "cloud_topic")
            raise BilasError(f"bag {self._path}: {cause}") from None
        self._clouds = self.create_publisher(PointCloud2, CLOUDS, OUTPUT)
        self._tf = {
            True: self.create_publisher(TFMessage, "/tf_static", STATIC),
            False: self.create_publisher(TFMessage, "/tf", MOVING),
        }
        simulated = self.get_parameter("use_sim_time").value
        self._time = self.create_publisher(Clock, "/clock", OUTPUT) if simulated else None

        self._news = Condition()
        self._closed = False
        self._latest: dict[str, Any] = {}  # the header that each stage has last sent
        self._connected: Counter[str] = Counter()  # how often each node has reported so
        self.listen(Header, "render/taken", lambda header: self._note("taken", header))
        self.listen(View, "view", lambda view: self._note("rendered", view.header))
        self.listen(Detection3DArray, "detections_3d", lambda d: self._note("done", d.header))
        self.listen(DiagnosticArray, "/diagnostics", self._note_connections)
        self._thread = Thread(target=self.attempt, args=(self._play,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify()
        self._thread.join()

    def _note(self, stage: str, header: Header) -> None:
        with self._news:
            self._latest[stage] = header
            self._news.notify()

    def _note_connections(self, report: DiagnosticArray) -> None:
        with self._news:
            for status in report.status:
                if any((pair.key, pair.value) == ("connected", "True") for pair in status.values):
                    self._connected[status.name] += 1
            self._news.notify()

    def _wait(self, condition: Callable[[], bool], seconds: float | None) -> None:
        with self._news:
            self._news.wait_for(lambda: self._closed or condition(), seconds)

    def _play(self) -> None:
        readers = ["render", "attention", "classifier"] + ["map"] * self.settings.map
        names = [self.resolve_topic_name(name) for name in readers]
        # A second report leaves time for the publishers to have found those nodes in turn.
        self._wait(lambda: all(self._connected[name] >= 2 for name in names), None)
        while not self._closed:
            played = self._play_once()
            if not (self.settings.loop and played):
                self.get_logger().info(f"Played {played} scans of {self._path}.")
                return
            self._wait(lambda: False, 0.1 / self.settings.rate)

    def _play_once(self) -> int:
        played, sent, recorded = 0, 0.0, 0
        transforms: dict[bool, list[Any]] = {True: [], False: []}
        try:
            with Bag(self._path) as bag:
                for item in bag.with_transforms(self._topic):
                    if item.topic != self._topic:
                        transforms[item.static] += MESSAGES.copy(item.message).transforms
                        continue
                    cloud = MESSAGES.copy(item.message)
                    self._finish_scan(transforms, played)
                    due = sent + (item.time - recorded) / SECOND / self.settings.rate
                    self._wait(lambda: False, due - monotonic() if played else 0)
                    if self._closed:
                        break
                    sent, recorded = monotonic(), item.time
                    self._send(cloud, recorded)
                    played += 1
        except BilasError as error:
            self.health.error(f"bag {self._path}: {error}")
        self._finish_scan(transforms, played)
        return played

    def _send(self, cloud: PointCloud2, recorded: int) -> None:
        began = monotonic()
        self._latest.pop("taken", None)
        if self._time:
            clock = Clock()
            clock.clock.sec, clock.clock.nanosec = divmod(recorded, SECOND)
            self._time.publish(clock)
        self._clouds.publish(cloud)
        self.health.scan_done(began)

    def _finish_scan(self, transforms: dict[bool, list[Any]], played: int) -> None:
        """Send the tf that follows the last cloud, which may be waiting for it, and see it out."""
        if played:
            self._wait(lambda: "taken" in self._latest, PATIENCE)
        for static, links in transforms.items():
            if links:
                self._tf[static].publish(TFMessage(transforms=links))
            transforms[static] = []
        self._wait(lambda: self._latest.get("rendered") == self._latest.get("done"), PATIENCE)
