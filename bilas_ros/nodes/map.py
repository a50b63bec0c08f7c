"""The map node: views and detections in, lasting objects out."""

from __future__ import annotations

from time import monotonic
from typing import Any

from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from bilas_ros.core.parameters import Value, typed_path
from bilas_ros.io.atomic import check_writable
from bilas_ros.io.map_file import load_map, save_map
from bilas_ros.io.map_stream import MapStream
from bilas_ros.io.received import read_detections
from bilas_ros.io.stamped import Header
from bilas_ros.mapping.object_map import ObjectMap
from bilas_ros.mapping.settings import MapNodeSettings
from bilas_ros.nodes.base import LATCHED, MESSAGES, BilasNode
from bilas_ros.nodes.inbox import Inbox
from bilas_ros.nodes.tf import TfListener
from bilas_ros.nodes.views import VIEW_TOPICS, to_view

PERIOD = 0.5  # seconds between publications, and the least that a scan waits for tf
SAVE_PERIOD = 10.0  # for positions that only sharpen; an object that comes or goes is saved at once


class MapNode(BilasNode[MapNodeSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("map", parameters)
        self._file = typed_path(self.settings.map_file) if self.settings.map_file else None
        self._stream = MapStream(load_map(self._file) if self._file else ObjectMap(), self.settings)
        if self._file:
            check_writable(self._file)
        self._objects = self.create_publisher(Detection3DArray, "objects", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "object_markers", LATCHED)
        self._published = self._marked = -1  # the stream's count of changes at the time
        self._saved, self._saved_ids, self._saved_at = 0, self._ids(), monotonic()
        self._heard = monotonic()
        self._tf = TfListener(self, self._stream.poll)
        Inbox(self, {**VIEW_TOPICS, "detections_3d": Detection3DArray}, self._register)
        self.every(PERIOD, self._tick)

    def close(self) -> None:
        self.attempt(self._stream.flush)
        self.attempt(self._save)

    def _register(self, depth: Any, reflectance: Any, view: Any, detections: Any) -> None:
        self._heard = monotonic()
        self._tf.catch_up()
        header, seen = to_view(depth, reflectance, view)
        self._stream.push(header, seen, read_detections(detections), self._tf.buffer)

    def _tick(self) -> None:
        if monotonic() - self._heard > PERIOD:
            self.attempt(self._stream.flush)
        if self._ids() != self._saved_ids or monotonic() - self._saved_at > SAVE_PERIOD:
            self.attempt(self._save)  # first, so that what was published survives a kill
        self._publish()

    def _publish(self) -> None:
        stream = self._stream
        new_markers = self._marked != stream.changes and self._markers.get_subscription_count()
        if self._published == stream.changes and not new_markers:
            return
        header, ids = Header(stream.stamp, stream.map.frame), self._ids()
        objects = [item.detection for item in stream.map.objects]
        self.health.values["objects"] = len(objects)
        if self._published != stream.changes:
            self._objects.publish(MESSAGES.detections_3d(header, objects, ids))
            self._published = stream.changes
        if new_markers:
            # With no stamp, rviz takes the newest tf, however long ago the map last changed.
            self._markers.publish(MESSAGES.markers(Header(0, header.frame), objects, ids=ids))
            self._marked = stream.changes

    def _save(self) -> None:
        if self._file and self._saved != self._stream.changes:
            save_map(self._file, self._stream.map)
            self._saved, self._saved_ids = self._stream.changes, self._ids()
            self._saved_at = monotonic()

    def _ids(self) -> list[int]:
        return [item.id for item in self._stream.map.objects]
