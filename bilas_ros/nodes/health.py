"""What a node says about itself, in its log and on /diagnostics."""

from __future__ import annotations

from collections import deque
from time import monotonic

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node

RECENT = 5.0  # seconds for which an error shows, and is not logged again


class Health:
    """Counts scans, drops and errors. Every duration is by the monotonic clock."""

    def __init__(self, node: Node) -> None:
        self.dropped = 0
        self.values: dict[str, object] = {}  # whatever else the node has to report
        self._name = node.get_fully_qualified_name()
        self._log = node.get_logger()
        self._scans = self._errors = 0
        self._latest: deque[tuple[float, float]] = deque(maxlen=20)  # when done, and how late
        self._recent_errors: dict[str, float] = {}
        self._warnings: dict[str, str] = {}
        self._failures: dict[str, str] = {}

    def scan_done(self, began: float) -> None:
        """A scan that came in at monotonic time `began` has gone out."""
        now = monotonic()
        self._scans += 1
        self._latest.append((now, now - began))

    def error(self, text: str) -> None:
        """Something failed once. A flood of the same error is counted, and logged now and then."""
        self._errors += 1
        if text not in self._recent_errors:
            self._recent_errors[text] = monotonic()
            self._log.error(text)

    def warn(self, key: str, text: str) -> None:
        """Something is amiss until `clear(key)`. It is logged when its text changes."""
        if self._warnings.get(key) != text:
            self._warnings[key] = text
            self._log.warning(text)

    def fail(self, key: str, text: str) -> None:
        """Like `warn`, for what keeps the node from its work."""
        if self._failures.get(key) != text:
            self._failures[key] = text
            self._errors += 1
            self._log.error(text)

    def clear(self, key: str) -> None:
        self._warnings.pop(key, None)
        self._failures.pop(key, None)

    @property
    def period(self) -> float:
        """The mean time between the latest scans, or 0."""
        if len(self._latest) < 2:
            return 0.0
        return (self._latest[-1][0] - self._latest[0][0]) / (len(self._latest) - 1)

    def status(self) -> DiagnosticStatus:
        now = monotonic()
        recent = dict(self._recent_errors)  # a node may have a second thread
        self._recent_errors = {text: when for text, when in recent.items() if now - when < RECENT}
        errors = [*self._failures.values(), *list(recent)[-1:]]
        level = DiagnosticStatus.WARN if self._warnings else DiagnosticStatus.OK
        period = max(self.period, (now - self._latest[-1][0]) / 2) if self.period else 0.0
        delays = sorted(delay for _, delay in self._latest.copy()) or [0.0]
        values = {
            "rate_hz": f"{1 / period if period else 0:.2f}",
            "latency_ms": f"{1000 * delays[len(delays) // 2]:.1f}",
            "scans": self._scans,
            "dropped": self.dropped,
            "errors": self._errors,
            **self.values,
        }
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if errors else level,
            name=self._name,
            message=" ".join([*errors, *self._warnings.values()]) or "OK",
            hardware_id="bilas_ros",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
