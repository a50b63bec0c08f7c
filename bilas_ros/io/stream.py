"""From a sensor's clouds to the scans that are rendered: tf, accumulation and the rate limit."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.geometry import FLOAT32_REACH, as_vector, make_pose
from bilas_ros.core.scan import MAX_POINTS, Scan
from bilas_ros.io.mounting import fixed_frame, is_standard, sensor_frames, true_axes, upright_frame
from bilas_ros.io.settings import StreamSettings
from bilas_ros.io.stamped import SECOND, Header, StampedScan
from bilas_ros.io.transforms import TransformBuffer

JITTER = 0.2  # of a period: a scan that is this little early still passes max_rate


class ScanStream:
    """Clouds go in as they come; scans come out placed, in order. At most one waits for tf."""

    def __init__(self, transforms: TransformBuffer, tell: Callable[[str], None]) -> None:
        self.transforms = transforms
        self.skipped = 0  # by max_rate
        self._tell = tell
        self._told: set[str] = set()
        self._settings = StreamSettings()
        self._recent: deque[StampedScan] = deque()
        self._last: Header | None = None  # of the scan that went out
        self._due = 0  # the stamp from which max_rate lets a scan through
        self._unconnected: set[tuple[str, str]] = set()  # not worth waiting for again
        self._started = self._follows_on = False
        self.waiting = False

    def push(self, cloud: StampedScan, settings: StreamSettings) -> list[StampedScan]:
        """Take a cloud, and return the scans that are ready: the one that waited, this, or both."""
        ready = self.flush()
        self._settings = settings
        stamp = cloud.header.stamp
        if self._recent:
            last = self._recent[-1].header
            if stamp <= last.stamp:  # a loop, or a driver that stamps nothing
                self._due = 0
            if stamp < last.stamp or cloud.header.frame != last.frame:
                self._recent.clear()
                self._follows_on = False
        self._recent.append(cloud)
        while len(self._recent) > settings.accumulate or (
            sum(len(recent.scan.points) for recent in self._recent) > MAX_POINTS
        ):
            self._recent.popleft()
        period = round(min(SECOND / settings.max_rate, 1e18)) if settings.max_rate else 0
        if period and stamp < self._due - JITTER * period:
            self.skipped += 1
            return ready
        # Keeping to a grid gives the asked rate even where it does not divide the sensor's.
        on_grid = self._due and stamp < self._due + period
        self._due = (self._due if on_grid else stamp) + period
        self.waiting = True
        return ready + self.poll()

    def poll(self) -> list[StampedScan]:
        """The waiting scan, if tf has now reached it."""
        if not self.waiting:
            return []
        header = self._recent[-1].header
        sensor = self._sensor_frame(header.frame)
        if not sensor and is_standard(header.frame) and not self._started:
            return []  # the tf that names its sensor may be just behind the first cloud
        frames = [self._settings.target_frame, sensor]
        if len(self._recent) > 1:
            frames.append(fixed_frame(self.transforms, header.frame))
        reached = all(
            self.transforms.covers(frame, header.frame, header.stamp)
            for frame in frames
            if frame and (frame, header.frame) not in self._unconnected
        )
        return self.flush() if reached else []

    def flush(self) -> list[StampedScan]:
        """The waiting scan, placed by the newest poses that tf has."""
        if not self.waiting:
            return []
        self.waiting, self._started = False, True
        cloud = self._recent[-1]
        header, axes = cloud.header, true_axes(cloud)
        scan = self._mounted(self._joined(axes), header, axes)
        target = self._settings.target_frame
        pose = self._pose_in(target, header) if target else None
        if pose is not None:
            header, scan = Header(header.stamp, target), _moved(scan, pose @ axes)
        if self._last and self._last == header:
            header = replace(header, repeat=self._last.repeat + 1)
        self._last = header
        follows_on, self._follows_on = self._follows_on, True
        return [StampedScan(header, scan, follows_on)]

    def _joined(self, axes: Array) -> Scan:
        """The recent clouds as one, in the place of the newest."""
        newest = self._recent[-1]
        if len(self._recent) == 1:
            return newest.scan
        scans = [cloud.scan for cloud in self._recent]
        frame, stamps = newest.header.frame, np.array([c.header.stamp for c in self._recent])
        poses = self.transforms.lookup_many(fixed_frame(self.transforms, frame), frame, stamps)
        assert poses is not None  # a frame is connected to its own ancestors
        motions = np.linalg.inv(poses[-1] @ axes) @ poses @ axes
        points = [_moved(scan, motion).points for scan, motion in zip(scans, motions, strict=True)]
        reflectance = None
        if any(scan.reflectance is not None for scan in scans):
            parts = [
                np.zeros(len(s.points)) if s.reflectance is None else s.reflectance for s in scans
            ]
            reflectance = np.concatenate(parts, dtype=np.float32)
        return replace(newest.scan, points=np.concatenate(points), reflectance=reflectance)

    def _mounted(self, scan: Scan, header: Header, axes: Array) -> Scan:
        """The scan with its sensor's pose and the way up, as far as tf knows them."""
        sensor = self._sensor_frame(header.frame)
        to_sensor = self._pose_in(sensor, header) if sensor and scan.sensor_pose is None else None
        placed = to_sensor is not None or scan.sensor_pose is not None
        upright = upright_frame(self.transforms, header.frame)
        # A sensor's own frame may be called `map` for want of tf, so the name alone proves nothing.
        if upright and (upright != header.frame or placed):
            to_upright = self._pose_in(upright, header)
            scan = replace(
                scan, up=None if to_upright is None else as_vector((to_upright @ axes)[2])
            )
        if to_sensor is None:
            return scan
        pose = np.linalg.inv(to_sensor @ axes)
        # Where up is unknown, the cloud's axes are likelier level than, say, a tilting laser's.
        return replace(scan, sensor_pose=pose if scan.up else make_pose(pose[:3, 3]))

    def _sensor_frame(self, frame: str) -> str:
        if self._settings.sensor_frame:
            return self._settings.sensor_frame
        found = sensor_frames(self.transforms, frame)
        if found:
            others = f" Set sensor_frame if it is another: {', '.join(found[1:])}." * (
                len(found) > 1
            )
            self._note(f"The cloud is in {frame}, so its sensor is taken to be {found[0]}.{others}")
        return found[0] if found else ""

    def _pose_in(self, frame: str, header: Header) -> Array | None:
        pose = self.transforms.lookup(frame, header.frame, header.stamp)
        if pose is None:
            self._unconnected.add((frame, header.frame))
            self._note(
                f"tf does not connect {header.frame!r} to {frame!r}. "
                "Until it does, the cloud's own frame is used."
            )
        else:
            self._unconnected.discard((frame, header.frame))
        return pose

    def _note(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._tell(text)


def _moved(scan: Scan, pose: Array) -> Scan:
    """The scan in another frame, given the pose of its present frame in that one."""
    if np.allclose(pose, np.eye(4), rtol=0, atol=1e-9):
        return scan
    far = np.abs(pose[:3, 3]).max() > FLOAT32_REACH
    points = scan.points.astype(np.float64) if far else scan.points
    if len(points):
        moved = cv2.transform(points.reshape(-1, 1, 3), pose[:3]).reshape(-1, 3)
        # Zeros mean no return, and would not once moved.
        moved[(points[:, 0] == 0) & (points[:, 1] == 0) & (points[:, 2] == 0)] = np.nan
        points = moved
    sensor_pose = pose if scan.sensor_pose is None else pose @ scan.sensor_pose
    up = None if scan.up is None else as_vector(pose[:3, :3] @ scan.up)
    return Scan(points, scan.reflectance, sensor_pose, up)
