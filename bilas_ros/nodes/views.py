"""The three topics that carry a view to the later nodes."""

from cv_bridge import CvBridge
from sensor_msgs.msg import Image

import bilas_ros.msg
from bilas_ros.core.view import View
from bilas_ros.io.received import read_view
from bilas_ros.io.stamped import Header, read_header

VIEW_TOPICS = {"depth": Image, "reflectance": Image, "view": bilas_ros.msg.View}

_BRIDGE = CvBridge()


def to_view(depth: Image, reflectance: Image, view: bilas_ros.msg.View) -> tuple[Header, View]:
    images = _BRIDGE.imgmsg_to_cv2(depth), _BRIDGE.imgmsg_to_cv2(reflectance)
    return read_header(view), read_view(view, *images)
