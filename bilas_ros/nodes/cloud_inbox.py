"""The sensor's topic: whatever its QoS, and with advice when its clouds do not arrive."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks
from sensor_msgs.msg import PointCloud2

from bilas_ros.nodes.base import BilasNode
from bilas_ros.nodes.inbox import BACKLOG, Inbox
from bilas_ros.nodes.transport import VARIABLE, cloud_profile
from bilas_ros.nodes.wiring import CLOUDS, WIRING

CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
_OUR_SOURCES = {wire.name for wire in WIRING if wire.sends_clouds}


class CloudInbox(Inbox):
    """Reliable, unless a publisher is best effort. Starting so, no first cloud is lost."""

    def __init__(self, node: BilasNode[Any], handle: Callable[[PointCloud2], object]) -> None:
        super().__init__(node, {}, handle)
        self._topic = node.resolve_topic_name(CLOUDS)
        self._reliable = True
        self._lost = self._lost_before = 0
        self._open()

    def _open(self) -> None:
        policy = ReliabilityPolicy.RELIABLE if self._reliable else ReliabilityPolicy.BEST_EFFORT
        events = SubscriptionEventCallbacks(
            incompatible_qos=lambda _: self._match(),
            message_lost=self._count_lost,
            use_default_callbacks=False,
        )
        qos = QoSProfile(depth=BACKLOG + 1, reliability=policy)
        self._subscribe(CLOUDS, PointCloud2, qos, event_callbacks=events)

    def _match(self) -> None:
        offers = [
            publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for publisher in self._node.get_publishers_info_by_topic(self._topic)
            if publisher.topic_type == CLOUD_TYPE
        ]
        if all(offers) != self._reliable:
            self._reliable = all(offers)
            self._node.destroy_subscription(self._inputs[CLOUDS])
            self._open()

    def _count_lost(self, event: Any) -> None:
        self._lost += event.total_count_change
        self._node.health.dropped += event.total_count_change

    def _check(self) -> None:
        self._match()
        super()._check()
        if self._lost > self._lost_before and not self._reliable:
            self._node.health.warn("lost", f"Clouds are being lost on the way. {self._advice()}")
        elif self._node.health.period < 1:
            self._node.health.clear("lost")
        self._lost_before = self._lost

    def _may_be_sweeping(self) -> bool:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        return any(publisher.node_name in _OUR_SOURCES for publisher in publishers)

    def _advice(self) -> str:
        return (
            f"The publisher of {self._topic} is best effort, and Fast DDS's defaults lose large "
            f"messages. Start its driver with: export {VARIABLE}='{cloud_profile()}'"
        )

    def _explain_silence(self, unpublished: list[Subscription]) -> str:
        published = {
            topic: {publisher.topic_type for publisher in publishers}
            for topic, _ in self._node.get_topic_names_and_types()
            if (publishers := self._node.get_publishers_info_by_topic(topic))
        }
        types = published.get(self._topic, set())
        if CLOUD_TYPE in types:
            silence = f"The input is stale: no cloud is arriving on {self._topic}."
            return silence if self._reliable else f"{silence} {self._advice()}"
        cause = f"it is a {', '.join(sorted(types))}" if types else "nothing publishes it"
        candidates = sorted(topic for topic, kinds in published.items() if CLOUD_TYPE in kinds)
        advice = "No topic has that type."
        if candidates:
            advice = f"Set cloud_topic to one of: {', '.join(candidates)}"
        return f"The input is stale: no PointCloud2 on {self._topic}, since {cause}. {advice}"
