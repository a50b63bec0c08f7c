"""Puts together the messages of one scan, which come on several topics. No ROS here."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from typing import Any

from bilas_ros.io.stamped import read_header

UNPAIRED = 30  # scans whose other parts may still come
_FOCI = "foci"

Parts = dict[str, Any]  # messages by topic


class Pairing:
    """By stamp. Scans that share one, as from a driver that sets none, pair in their order.

    Order cannot place foci, since attention may skip scans: they go by their view's `repeat`.
    """

    def __init__(self, topics: Collection[str]) -> None:
        self._by_stamp = _Waiting(len(set(topics) - {_FOCI}))
        self._with_foci = _Waiting(len(topics))

    def add(self, topic: str, message: Any) -> Parts | None:
        """A scan's messages, if this was the last of them."""
        parts: Parts | None = {topic: message}
        if topic != _FOCI:
            parts = self._by_stamp.add(read_header(message), {topic: message})
        if parts is None:
            return None
        header = read_header(parts.get("view", message))
        return self._with_foci.add((header, header.repeat), parts)

    def settle(self) -> int:
        """Call when all that has arrived is added. How many scans were given up since last time."""
        return self._by_stamp.settle() + self._with_foci.settle()


class _Waiting:
    def __init__(self, count: int) -> None:
        self._count = count
        self._begun: list[tuple[Hashable, Parts]] = []  # in order of first arrival
        self._dropped = 0

    def add(self, key: Hashable, new: Parts) -> Parts | None:
        place = self._place_for(key, new)
        _, parts = self._begun[place]
        parts.update(new)
        whole = len(parts) == self._count
        # Each topic keeps its order, so scans that began before a whole one will stay incomplete.
        hopeless = place if whole else int(len(self._begun) > UNPAIRED)
        del self._begun[: hopeless + whole]
        self._dropped += hopeless
        return parts if whole else None

    def settle(self) -> int:
        # Of one key only the newest waits, or a lost part would put all later ones out of step.
        self._begun = list(dict(self._begun).items())
        dropped, self._dropped = self._dropped, 0
        return dropped

    def _place_for(self, key: Hashable, new: Parts) -> int:
        for place, (begun, parts) in enumerate(self._begun):
            if begun == key and parts.keys().isdisjoint(new):
                return place
        self._begun.append((key, {}))
        return len(self._begun) - 1
