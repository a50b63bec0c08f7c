"""Our types as ROS messages, written once for rclpy and for bags."""

from __future__ import annotations

import array
import dataclasses
import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.results import Detection, Focus
from bilas_ros.core.scan import Scan
from bilas_ros.core.view import View
from bilas_ros.io.markers import marker_array
from bilas_ros.io.parts import MessageParts
from bilas_ros.io.stamped import Header

_ENCODINGS = {("uint8", ()): "mono8", ("uint8", (3,)): "bgr8", ("float32", ()): "32FC1"}
_FLOAT32 = 7  # PointField.datatype


class Messages(MessageParts):
    """The messages that we publish and record."""

    def cloud(self, header: Header, scan: Scan) -> Any:
        """x y z and, where there is reflectance, intensity."""
        columns = [scan.points] if scan.reflectance is None else [scan.points, scan.reflectance]
        table = np.column_stack(columns).astype("<f4", copy=False)
        count, width = table.shape
        fields = [
            self.make(
                "sensor_msgs/msg/PointField", name=n, offset=4 * i, datatype=_FLOAT32, count=1
            )
            for i, n in enumerate(("x", "y", "z", "intensity")[:width])
        ]
        return self.make(
            "sensor_msgs/msg/PointCloud2",
            header=self.header(header),
            height=1,
            width=count,
            fields=fields,
            point_step=4 * width,
            row_step=4 * width * count,
            data=_bytes(table),
        )

    def image(self, header: Header, image: Array) -> Any:
        return self.make(
            "sensor_msgs/msg/Image",
            header=self.header(header),
            height=image.shape[0],
            width=image.shape[1],
            encoding=_ENCODINGS[image.dtype.name, image.shape[2:]],
            step=image.itemsize * math.prod(image.shape[1:]),
            data=_bytes(image),
        )

    def view(self, header: Header, view: View) -> Any:
        projection = view.projection
        return self.make(
            "bilas_ros/msg/View",
            header=self.header(header),
            repeat=header.repeat,
            depth_crc32=zlib.crc32(np.ascontiguousarray(view.depth).data),
            reflectance_crc32=zlib.crc32(np.ascontiguousarray(reflectance_image(view)).data),
            width=int(projection.width),
            height=int(projection.height),
            left=float(projection.left),
            top=float(projection.top),
            column_step=float(projection.column_step),
            row_step=float(projection.row_step),
            pose=self.pose(view.pose),
            floor_z=math.nan if view.floor_z is None else float(view.floor_z),
            floor_source=view.floor_source.value,
            has_reflectance=view.reflectance is not None,
        )

    def foci(self, header: Header, foci: Iterable[Focus]) -> Any:
        items = [
            self.make(
                "bilas_ros/msg/Focus",
                center_u=float(focus.center[0]),
                center_v=float(focus.center[1]),
                size_u=float(focus.size[0]),
                size_v=float(focus.size[1]),
                saliency=float(focus.saliency),
                has_position=focus.position is not None,
                position=self.point(focus.position or (0, 0, 0)),
                target=focus.target,
            )
            for focus in foci
        ]
        return self.make(
            "bilas_ros/msg/FocusArray", header=self.header(header), repeat=header.repeat, foci=items
        )

    def detections_2d(self, header: Header, detections: Sequence[Detection]) -> Any:
        def rectangle(detection: Detection) -> Any:
            u, v, width, height = map(float, detection.bbox)
            position = self.make("vision_msgs/msg/Point2D", x=u, y=v)
            center = self.make("vision_msgs/msg/Pose2D", position=position)
            return self.make(
                "vision_msgs/msg/BoundingBox2D", center=center, size_x=width, size_y=height
            )

        return self._detections("Detection2D", header, detections, None, rectangle)

    def detections_3d(
        self, header: Header, detections: Sequence[Detection], ids: Sequence[Any] | None = None
    ) -> Any:
        def box(detection: Detection) -> Any:
            center, size = self.pose(detection.box.pose), self.vector(detection.box.size)
            return self.make("vision_msgs/msg/BoundingBox3D", center=center, size=size)

        return self._detections("Detection3D", header, detections, ids, box)

    def markers(
        self,
        header: Header,
        detections: Sequence[Detection],
        foci: Sequence[Focus] = (),
        ids: Sequence[Any] | None = None,
    ) -> Any:
        return marker_array(self, header, detections, foci, ids)

    def transforms(self, links: Iterable[tuple[Header, str, Array]]) -> Any:
        """A TFMessage. Each link is the parent's header, the child frame and its pose."""
        stamped = [
            self.make(
                "geometry_msgs/msg/TransformStamped",
                header=self.header(header),
                child_frame_id=child,
                transform=self.make(
                    "geometry_msgs/msg/Transform",
                    translation=self.vector(pose[:3, 3]),
                    rotation=self.quaternion(pose),
                ),
            )
            for header, child, pose in links
        ]
        return self.make("tf2_msgs/msg/TFMessage", transforms=stamped)

    def copy(self, value: Any) -> Any:
        """A message read from a ROS 1 or ROS 2 bag, as one of `make`'s."""
        if isinstance(value, np.ndarray):
            return _bytes(value) if value.dtype == np.uint8 else value.tolist()
        if isinstance(value, list):
            return [self.copy(item) for item in value]
        if not dataclasses.is_dataclass(value):
            return value
        # Constants are in capitals, and only ROS 1's headers have a `seq`.
        names = [field.name for field in dataclasses.fields(value) if field.name.islower()]
        fields = {n: self.copy(getattr(value, n)) for n in names if n not in ("seq", "__msgtype__")}
        type_name = getattr(value, "__msgtype__")  # noqa: B009
        return self.make(type_name.replace("tf/msg/tfMessage", "tf2_msgs/msg/TFMessage"), **fields)

    def _detections(
        self,
        kind: str,
        header: Header,
        detections: Sequence[Detection],
        ids: Sequence[Any] | None,
        bounds: Callable[[Detection], Any],
    ) -> Any:
        stamped = self.header(header)
        items = [
            self.make(
                f"vision_msgs/msg/{kind}",
                header=stamped,
                results=[self._hypothesis(detection)],
                bbox=bounds(detection),
                id="" if ids is None else str(ids[number]),
            )
            for number, detection in enumerate(detections)
        ]
        return self.make(f"vision_msgs/msg/{kind}Array", header=stamped, detections=items)

    def _hypothesis(self, detection: Detection) -> Any:
        name, score = detection.class_name, float(detection.score)
        pose = self.pose(detection.box.pose)
        return self.make(
            "vision_msgs/msg/ObjectHypothesisWithPose",
            hypothesis=self.make("vision_msgs/msg/ObjectHypothesis", class_id=name, score=score),
            pose=self.make("geometry_msgs/msg/PoseWithCovariance", pose=pose),
        )


def _bytes(values: Array) -> array.array[int]:
    """The one form that rclpy takes without checking every element."""
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
    return data


def reflectance_image(view: View) -> Array:
    """What goes out as `reflectance`: blank where the cloud has none."""
    return np.zeros(view.depth.shape, np.uint8) if view.reflectance is None else view.reflectance
