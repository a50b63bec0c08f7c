"""A node's inputs, a scan at a time. The newest wins when the node is behind."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from time import monotonic
from typing import Any

from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from bilas_ros.nodes.base import BilasNode
from bilas_ros.nodes.pairing import UNPAIRED, Pairing

BACKLOG = 3  # scans that may wait out a hiccup; with more, all but the newest are dropped
STALE = 3.0  # seconds of silence, or three of the input's periods if that is longer
SLOWEST_SWEEP = 90.0  # seconds; the patience with one of our own nodes until its period is known


def waiting_messages(subscription: Subscription) -> Iterator[Any]:
    """All that has arrived by now. An executor would hand over one message in each round."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, False)
        if taken is None:
            return
        yield taken[0]


class Inbox:
    """Calls `handle` with one message of each topic, all of one stamp, and warns of silence."""

    def __init__(
        self, node: BilasNode[Any], topics: dict[str, Any], handle: Callable[..., object]
    ) -> None:
        self._node, self._handle = node, handle
        self._heard = monotonic()
        self._inputs: dict[str, Subscription] = {}
        for topic, kind in topics.items():
            self._subscribe(topic, kind, QoSProfile(depth=UNPAIRED))
        node.checks.append(self._check)

    def deliver(self, parts: Sequence[Any], began: float | None = None) -> None:
        """Handle one scan, which has been waiting since `began`."""
        began = began or monotonic()
        self._node.attempt(self._handle, *parts)
        self._node.health.scan_done(began)
        self._heard = monotonic()

    def _subscribe(self, topic: str, kind: Any, qos: QoSProfile, **options: Any) -> None:
        self._inputs[topic] = self._node.create_subscription(
            kind, topic, lambda message: self._work(topic, message), qos, **options
        )
        self._pairing = Pairing(self._inputs)

    def _work(self, topic: str, message: Any) -> None:
        began, arrived = monotonic(), [(topic, message)]
        for name, subscription in self._inputs.items():
            arrived += [(name, waiting) for waiting in waiting_messages(subscription)]
        given_up = self._pairing.dropped
        ready = list(filter(None, starmap(self._pairing.add, arrived)))
        self._node.health.dropped += self._pairing.dropped - given_up
        if len(ready) > BACKLOG:
            self._node.health.dropped += len(ready) - 1
            ready = ready[-1:]
        for parts in ready:
            self.deliver(parts, began)

    def _check(self) -> None:
        health = self._node.health
        silent = [s for s in self._inputs.values() if not self._node.count_publishers(s.topic_name)]
        health.values["connected"] = not silent
        patience = max(STALE, 3 * health.period)
        if not (silent or health.period) and self._may_be_sweeping():
            patience = SLOWEST_SWEEP
        if monotonic() - self._heard > patience:
            health.warn("stale", self._explain_silence(silent))
        else:
            health.clear("stale")

    def _may_be_sweeping(self) -> bool:
        """Only the first node can tell, and it reports a sensor's silence itself."""
        return True

    def _explain_silence(self, unpublished: list[Subscription]) -> str:
        if unpublished:
            topics = ", ".join(subscription.topic_name for subscription in unpublished)
            return f"The input is stale: nothing publishes {topics}."
        return "The input is stale: no scan is arriving."
