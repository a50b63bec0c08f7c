"""The listener of `./run demo`: prints a few sweeps' results, saves a picture, ends the graph."""

from __future__ import annotations

import os
import signal
import sys
from dataclasses import replace

from cv_bridge import CvBridge
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray, Detection3DArray

from bilas_ros.core.parameters import Value, typed_path
from bilas_ros.drawing.files import save_picture
from bilas_ros.drawing.panels import draw_panels
from bilas_ros.io.atomic import check_writable
from bilas_ros.io.received import read_detections, read_foci
from bilas_ros.msg import FocusArray, View
from bilas_ros.nodes.base import BilasNode
from bilas_ros.nodes.inbox import Inbox
from bilas_ros.nodes.settings import DemoSettings
from bilas_ros.nodes.views import VIEW_TOPICS, to_view

RESULTS = {
    "saliency": Image,
    "foci": FocusArray,
    "detections": Detection2DArray,
    "detections_3d": Detection3DArray,
}


class DemoNode(BilasNode[DemoSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("demo", parameters, DemoSettings)
        self._sweeps = 0
        self._picture = typed_path(self.settings.picture).resolve()
        check_writable(self._picture)
        print("The scanner and its room are simulated.", file=sys.stderr)
        Inbox(self, VIEW_TOPICS | RESULTS, self._show)

    def _show(
        self,
        depth: Image,
        reflectance: Image,
        geometry: View,
        saliency: Image,
        foci: FocusArray,
        flat: Detection2DArray,
        solid: Detection3DArray,
    ) -> None:
        self._sweeps += 1
        if self._sweeps == self.settings.sweeps:
            os.kill(os.getpid(), signal.SIGTERM)  # which waits for this callback
        boxes = [item.bbox for item in flat.detections]
        found = [
            replace(detection, bbox=(b.center.position.x, b.center.position.y, b.size_x, b.size_y))
            for detection, b in zip(read_detections(solid), boxes, strict=True)
        ]
        print(f"Sweep {self._sweeps}: {len(foci.foci)} foci, {len(found)} found")
        for detection in found:
            x, y, z = detection.box.center
            name, score = detection.class_name, detection.score
            print(f"  {name}  score {score:.2f}  at x {x:5.2f}  y {y:5.2f}  z {z:5.2f} m")
        if self._sweeps == self.settings.sweeps:
            _, view = to_view(depth, reflectance, geometry)
            heat = CvBridge().imgmsg_to_cv2(saliency)
            save_picture(self._picture, draw_panels(view, heat, read_foci(foci), found))
            print(f"Saved {self._picture}")
