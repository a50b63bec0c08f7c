"""Stages that share a process pass a scan on by a call, which saves its trips through DDS."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from bilas_ros.nodes.base import BilasNode
from bilas_ros.nodes.inbox import Inbox
from bilas_ros.nodes.wiring import NODES

_in_process: set[str] = set()
_next_after: dict[str, Inbox] = {}


def share_process(nodes: Iterable[str]) -> None:
    """Call before any of them is made."""
    _in_process.update(nodes)


def receive(
    node: BilasNode[Any],
    topics: dict[str, Any],
    read: Callable[..., tuple[Any, ...]],
    handle: Callable[..., object],
) -> None:
    """Have `handle` get what the stage before passes on, or else what `read` makes of `topics`."""
    before = NODES[node.role].follows
    if before in _in_process:
        _next_after[before] = Inbox(node, {}, handle)
    else:
        Inbox(node, topics, lambda *messages: handle(*read(*messages)))


def pass_on(node: BilasNode[Any], *parts: Any) -> None:
    """Run the next stage on this thread, if it is in this process."""
    if node.role in _next_after:
        _next_after[node.role].deliver(parts)
