"""The attention node: the images in, foci out."""

from __future__ import annotations

from sensor_msgs.msg import Image

from bilas_ros.attention.stage import attend
from bilas_ros.core.parameters import Value
from bilas_ros.core.settings import AttentionSettings, RenderSettings
from bilas_ros.core.view import View
from bilas_ros.io.stamped import Header
from bilas_ros.models.files import load_models
from bilas_ros.msg import FocusArray
from bilas_ros.nodes.base import MESSAGES, OUTPUT, BilasNode, publish_if_watched
from bilas_ros.nodes.relay import pass_on, receive
from bilas_ros.nodes.views import VIEW_TOPICS, to_view
from bilas_ros.render.stage import Renderer
from bilas_ros.warm_up import sample_scan


class AttentionNode(BilasNode[AttentionSettings]):
    def __init__(self, parameters: dict[str, Value]) -> None:
        super().__init__("attention", parameters)
        self._models = load_models(self.settings.classes)
        self._foci = self.create_publisher(FocusArray, "foci", OUTPUT)
        self._saliency = self.create_publisher(Image, "saliency", OUTPUT)
        attend(Renderer().render(sample_scan(), RenderSettings()), self._models, self.settings)
        receive(self, VIEW_TOPICS, to_view, self._attend)

    def _attend(self, header: Header, view: View) -> None:
        attended = attend(view, self._models, self.settings)
        publish_if_watched(self._foci, lambda: MESSAGES.foci(header, attended.foci))
        pass_on(self, header, view, attended.foci)
        publish_if_watched(self._saliency, lambda: MESSAGES.image(header, attended.saliency))
