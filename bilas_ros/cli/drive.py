"""`bilas simulate --drive`: the simulated drive as a bag."""

from __future__ import annotations

from pathlib import Path

from bilas_ros.cli.console import progress, say
from bilas_ros.cli.simulate import FRAME, TOPIC, TRUTH_TOPIC
from bilas_ros.core.parameters import Parameter
from bilas_ros.core.results import Detection
from bilas_ros.io.recording import BagWriter
from bilas_ros.io.stamped import SECOND, Header
from bilas_ros.simulation.drive import MOUNT, SCANS_PER_LAP, drive
from bilas_ros.simulation.sensors import SENSORS

ROOM_FRAME, BASE_FRAME = "odom", "base_link"


def write_drive(path: Path, seed: int, sensor: str) -> None:
    """Two clouds a second, each with the robot's pose and every chair's true box."""
    Parameter("sensor", "any", "", choices=("any", *SENSORS)).check(sensor)
    stops = drive(seed, SENSORS.get(sensor, SENSORS["lidar_64"]))
    with BagWriter(path) as bag:
        build = bag.messages
        mount = Header(SECOND, BASE_FRAME), FRAME, MOUNT
        bag.write("/tf_static", SECOND, build.transforms([mount]))
        for number, stop in enumerate(progress(stops, 2 * SCANS_PER_LAP, "scan")):
            stamp = SECOND + number * SECOND // 2
            room = Header(stamp, ROOM_FRAME)
            truth = [Detection(x.class_name, 1.0, (0, 0, 0, 0), x.box) for x in stop.labels]
            bag.write("/tf", stamp, build.transforms([(room, BASE_FRAME, stop.base)]))
            bag.write(TOPIC, stamp, build.cloud(Header(stamp, FRAME), stop.scan))
            bag.write(TRUTH_TOPIC, stamp, build.detections_3d(room, truth))
    say(f"Wrote a simulated drive of {2 * SCANS_PER_LAP} scans to {path}")
