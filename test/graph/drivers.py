"""Clouds as sensors' drivers lay them out, and a stand-in driver that publishes them."""

import array
import math
from dataclasses import dataclass

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from vision_msgs.msg import Detection3DArray

from bilas_ros.core.scan import Scan
from bilas_ros.io.received import read_detections
from bilas_ros.io.stamped import read_header
from bilas_ros.nodes.base import MESSAGES
from bilas_ros.simulation.scenes import demo_world
from bilas_ros.simulation.tilting import MOUNT_POSE

DATATYPES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}
OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])  # body axes to optical ones
XYZ = "x:f4@0 y:f4@4 z:f4@8"
REFLECTANCE_FIELDS = ("intensity", "reflectivity", "i")


@dataclass(frozen=True)
class Layout:
    fields: str = f"{XYZ} intensity:f4@12"
    step: int = 16
    rows: int = 1
    no_return: float = math.nan
    scale: tuple[float, float] = (0, 255)  # of reflectance
    padding: int = 0  # bytes after each row
    order: str = "<"
    optical: bool = False

    def cloud(self, header, scan, width=None):
        """The scan in this layout, with beams that returned nothing strewn in."""
        points = scan.points @ OPTICAL.T if self.optical else scan.points
        width = width or math.ceil(1.1 * len(points) / self.rows)
        places = np.linspace(0, self.rows * width - 1, len(points)).astype(int)
        data = np.zeros((self.rows, width * self.step + self.padding), np.uint8)
        fields = []
        for word in self.fields.split():
            name, kind, offset = word.replace("@", ":").split(":")
            offset, values = int(offset), np.arange(self.rows * width) % 97.0
            fields.append(PointField(name=name, offset=offset, datatype=DATATYPES[kind], count=1))
            if name in ("x", "y", "z"):
                values[:] = self.no_return
                values[places] = points[:, "xyz".index(name)]
            elif name in REFLECTANCE_FIELDS:
                grey = scan.reflectance
                values[places] = np.interp(grey, (grey.min(), grey.max()), self.scale)
            strides = data.strides[0], self.step
            column = np.ndarray((self.rows, width), self.order + kind, data, offset, strides)
            column[:] = values.reshape(self.rows, width)
        return PointCloud2(
            header=MESSAGES.header(header),
            height=self.rows,
            width=width,
            fields=fields,
            is_bigendian=self.order == ">",
            point_step=self.step,
            row_step=data.shape[1],
            data=array.array("B", data.tobytes()),
            is_dense=self.no_return == 0,
        )


PLAIN = Layout()
_OUSTER = f"{XYZ} intensity:f4@16 t:u4@20 reflectivity:u2@24 ring:u2@26 ambient:u2@28 range:u4@32"
_HESAI = f"{XYZ} intensity:f4@12 ring:u2@16 timestamp:f8@18"
LAYOUTS = {
    "ouster": Layout(_OUSTER, 48, rows=128),
    "ouster with zeros": Layout(_OUSTER, 48, rows=64, no_return=0),
    "velodyne": Layout(f"{XYZ} intensity:f4@12 ring:u2@16 time:f4@18", 22, rows=1800),
    "livox": Layout(f"{XYZ} intensity:f4@12 tag:u1@16 line:u1@17 timestamp:f8@18", 26, no_return=0),
    "hesai": Layout(_HESAI, 26, no_return=0),
    "robosense": Layout(_HESAI, 26, rows=32),
    "older robosense": Layout(f"{XYZ} intensity:u1@12 ring:u2@14 timestamp:f8@16", 24, rows=900),
    "sick multiscan": Layout(f"{XYZ} i:f4@12 range:f4@16 azimuth:f4@20 t:u4@28 layer:i1@45", 48),
    "gazebo": Layout(f"{XYZ} intensity:f4@16 ring:u2@24", 32, rows=16, no_return=math.inf),
    "newer gazebo": Layout(f"{XYZ} intensity:f4@12 ring:u2@16", 18, rows=16, no_return=-math.inf),
    "realsense": Layout(XYZ, 16, no_return=0, optical=True),
    "realsense with rgb": Layout(f"{XYZ} rgb:f4@16", 20, rows=240, no_return=0, optical=True),
    "out of order and unaligned": Layout("intensity:u2@1 z:f4@3 y:f4@15 x:f4@9", 21),
    "doubles": Layout("x:f8@0 y:f8@8 z:f8@16 intensity:f8@24", 32, scale=(0, 1)),
    "big-endian": Layout(order=">"),
    "padded rows": Layout(rows=50, padding=24),
    "reflectance to 13000": Layout(f"{XYZ} intensity:i4@12", scale=(0, 13_000)),
    "reflectance to 65535": Layout(f"{XYZ} intensity:u2@12", scale=(0, 65_535)),
    "negative decibels": Layout(scale=(-30, -2)),
    "no reflectance": Layout(XYZ, 12),
    "constant reflectance": Layout(scale=(100, 100)),
}


class Driver:
    """Publishes on a graph's `cloud_topic`, once the graph is ready for it."""

    def __init__(self, graph):
        self.graph = graph
        self.results = graph.listen(Detection3DArray, "detections_3d")
        self.publisher = graph.publisher(PointCloud2, graph.plan.graph.cloud_topic)
        graph.ready("render", "attention", "classifier")

    def listen(self, kind, topic):
        """Like the graph's, but no later message is missed: its publisher is known to know us."""
        heard, nothing = self.graph.listen(kind, topic), Scan(np.zeros((0, 3)))

        def greet():
            self.send_cloud(MESSAGES.cloud(self.graph.header(), nothing))
            return heard

        self.graph.wait(greet, topic)
        return heard

    def send(self, scan, layout=PLAIN, header=None):
        """Publish a scan, and return the Detection3DArray that answers it."""
        return self.send_cloud(layout.cloud(header or self.graph.header(), scan))

    def send_cloud(self, cloud):
        self.publisher.publish(cloud)
        return self.graph.received("detections_3d", read_header(cloud).stamp)


def true_chairs(seed):
    """The boxes of the chairs in the room of `sim_seed`, in the simulated scanner's frame."""
    chairs = [label.box for label in demo_world(seed).labels if label.class_name == "chair"]
    return [box.moved(np.linalg.inv(MOUNT_POSE)) for box in chairs]


def centres(result):
    """(n, 3), of a Detection3DArray or of detections."""
    found = read_detections(result) if isinstance(result, Detection3DArray) else result
    return np.array([item.box.center for item in found]).reshape(-1, 3)


def same_places(found, expected, within):
    assert len(expected), "there is nothing to compare with"
    if len(found) != len(expected):
        return False
    return np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() <= within


def assert_same_places(found, expected, within=0.05):
    assert same_places(found, expected, within), f"{found} are not {expected}"
