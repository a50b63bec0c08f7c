"""The classifier node: the images and their foci in, detections out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from bilas_ros.classifier.stage import classify
from bilas_ros.core.parameters import Value
from bilas_ros.core.results import Focus
from bilas_ros.core.settings import ClassifierSettings, RenderSettings
from bilas_ros.core.view import View
from bilas_ros.drawing.annotated import draw_annotated
from bilas_ros.io.received import read_foci
from bilas_ros.io.stamped import Header
from bilas_ros.models.files import load_models
from bilas_ros.msg import FocusArray
from bilas_ros.nodes.base import MESSAGES, OUTPUT, BilasNode, publish_if_watched
from bilas_ros.nodes.relay import receive
from bilas_ros.nodes.views import VIEW_TOPICS, to_view
from bilas_ros.render.stage import Renderer
from bilas_ros.warm_up import sample_scan


class ClassifierNode(BilasNode[ClassifierSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("classifier", parameters)
        self._models = load_models(self.settings.classes)
        self._boxes_2d = self.create_publisher(Detection2DArray, "detections", OUTPUT)
        self._boxes_3d = self.create_publisher(Detection3DArray, "detections_3d", OUTPUT)
        self._annotated = self.create_publisher(Image, "annotated", OUTPUT)
        self._markers = self.create_publisher(MarkerArray, "markers", OUTPUT)
        sample = Renderer().render(sample_scan(), RenderSettings())
        ahead = Focus((0.0, 0.0), (1.0, 1.0), 1.0, (2.0, 0.0, 0.0), self._models[0].name)
        for exhaustive in (False, True):  # compiles both, since a running node can switch
            classify(sample, [ahead], self._models, replace(self.settings, exhaustive=exhaustive))
        receive(self, VIEW_TOPICS | {"foci": FocusArray}, _read, self._classify)

    def _classify(self, header: Header, view: View, foci: tuple[Focus, ...]) -> None:
        classified = classify(view, foci, self._models, self.settings)
        found = classified.detections
        self._boxes_3d.publish(MESSAGES.detections_3d(header, found))
        publish_if_watched(self._boxes_2d, lambda: MESSAGES.detections_2d(header, found))
        publish_if_watched(self._markers, lambda: MESSAGES.markers(header, found, foci))
        publish_if_watched(
            self._annotated, lambda: MESSAGES.image(header, draw_annotated(view, foci, found))
        )
        self.health.values |= {"foci": len(foci), "foci_searched": classified.foci_searched}


def _read(*messages: Any) -> tuple[Header, View, tuple[Focus, ...]]:
    *of_view, foci = messages
    return *to_view(*of_view), read_foci(foci)
