"""The render node: clouds in, depth and reflectance images out."""

from __future__ import annotations

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bilas_ros.core.parameters import Value
from bilas_ros.io.fields import read_cloud
from bilas_ros.io.messages import reflectance_image
from bilas_ros.io.remarks import remarks_on
from bilas_ros.io.stamped import StampedScan
from bilas_ros.io.stream import ScanStream
from bilas_ros.nodes.base import MESSAGES, OUTPUT, BilasNode, publish_if_watched
from bilas_ros.nodes.cloud_inbox import CloudInbox
from bilas_ros.nodes.relay import pass_on
from bilas_ros.nodes.settings import RenderNodeSettings
from bilas_ros.nodes.tf import TfListener
from bilas_ros.nodes.views import VIEW_TOPICS
from bilas_ros.render.stage import Renderer
from bilas_ros.warm_up import sample_scan

TF_PATIENCE = 0.2  # seconds that a cloud waits for tf to reach its stamp


class RenderNode(BilasNode[RenderNodeSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("render", parameters)
        self._depth, self._grey, self._view = (
            self.create_publisher(kind, topic, OUTPUT) for topic, kind in VIEW_TOPICS.items()
        )
        self._taken = self.create_publisher(Header, "~/taken", OUTPUT)
        self._tf = TfListener(self, lambda: self._render(self._stream.poll()))
        self._stream = ScanStream(self._tf.buffer, self.get_logger().warning)
        self._patience = self.every(TF_PATIENCE, lambda: self._render(self._stream.flush()))
        self._patience.cancel()
        self._renderer = Renderer()
        self._said: set[str] = set()
        Renderer().render(sample_scan(), RenderNodeSettings())  # compiles
        CloudInbox(self, self._take)

    def _take(self, message: PointCloud2) -> None:
        try:
            self._tf.catch_up()
            self._render(self._stream.push(read_cloud(message), self.settings))
            if self._stream.waiting:
                self._patience.reset()
            self.health.values["skipped"] = self._stream.skipped
        finally:
            self._taken.publish(message.header)

    def _render(self, scans: list[StampedScan]) -> None:
        if not self._stream.waiting:
            self._patience.cancel()
        for scan in scans:
            self.attempt(self._publish, scan)

    def _publish(self, stamped: StampedScan) -> None:
        header = stamped.header
        if not stamped.follows_on:
            self._renderer = Renderer()
        view = self._renderer.render(stamped.scan, self.settings)
        publish_if_watched(self._depth, lambda: MESSAGES.image(header, view.depth))
        publish_if_watched(self._grey, lambda: MESSAGES.image(header, reflectance_image(view)))
        publish_if_watched(self._view, lambda: MESSAGES.view(header, view))
        pass_on(self, header, view)
        self.health.values["floor"] = view.floor_source.value
        for remark in remarks_on(stamped.scan, view, self.settings):
            if remark not in self._said:
                self._said.add(remark)
                self.get_logger().info(remark)
