"""Puts together the messages of one scan, which come on several topics. No ROS here."""

from __future__ import annotations

import zlib
from collections.abc import Collection
from functools import cached_property
from typing import Any

from bilas_ros.io.stamped import read_header

UNPAIRED = 30  # scans whose other parts may still come


class Pairing:
    """By stamp. Scans that share one, as from a driver that sets none, are told apart by `view`."""

    def __init__(self, topics: Collection[str]) -> None:
        self.dropped = 0  # scans that were given up
        self._waiting: dict[str, list[_Part]] = {topic: [] for topic in topics}
        self._leads = self._waiting["view" if "view" in topics else next(iter(topics))]

    def add(self, topic: str, message: Any) -> list[Any] | None:
        """A scan's messages in the order of the topics, if this was the last of them."""
        new, queue = _Part(topic, message), self._waiting[topic]
        queue.append(new)
        self.dropped += len(self._leads) > UNPAIRED
        del queue[:-UNPAIRED]
        for lead in filter(new.belongs_to, self._leads):
            found = [[p for p in parts if p.belongs_to(lead)] for parts in self._waiting.values()]
            if all(found):
                return self._take(lead, [parts[0] for parts in found])
        return None

    def _take(self, lead: _Part, scan: list[_Part]) -> list[Any]:
        """Each topic keeps its order, so what came before these parts will stay unpaired."""
        self.dropped += self._leads.index(lead)
        for part, queue in zip(scan, self._waiting.values(), strict=True):
            # An image that is known by its content stays: the next scan's may be just the same.
            del queue[: queue.index(part) + (not part.needs_checksum(lead))]
        return [part.message for part in scan]


class _Part:
    def __init__(self, topic: str, message: Any) -> None:
        self.topic, self.message, self.header = topic, message, read_header(message)

    def belongs_to(self, lead: _Part) -> bool:
        if self.header != lead.header:
            return False
        if self.needs_checksum(lead):
            return bool(self._checksum == getattr(lead.message, f"{self.topic}_crc32"))
        return self.topic not in ("view", "foci") or self.header.repeat == lead.header.repeat

    def needs_checksum(self, lead: _Part) -> bool:
        ambiguous = lead.header.repeat > 0 or lead.header.stamp == 0
        return ambiguous and self.topic in ("depth", "reflectance")

    @cached_property
    def _checksum(self) -> int:
        return zlib.crc32(self.message.data)
