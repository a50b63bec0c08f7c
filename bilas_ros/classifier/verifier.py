"""The cascade's last stage: a small network that scores a window's voxels and boxes the object."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bilas_ros.classifier.network import Layer, run_network
from bilas_ros.classifier.voxels import CHANNELS, COLUMNS, voxels
from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.plan import peaks
from bilas_ros.core.target import Target
from bilas_ros.core.view import View

# The network's outputs. Directions are the window's: away from the sensor, and to the left.
PRESENT, CLEAR = 0, 1  # logits: an object is there; it is there and clearly visible
OFFSET = slice(2, 4)  # to the object's centre, in OFFSET_UNITs of the window's width
LOG_SIZE = slice(4, 7)  # against the class's size
FACING = slice(7, 9)  # cosine and sine of the yaw
AXIS = slice(9, 11)  # of twice the yaw, which is known even where front and back look alike
OUTPUTS = 11
OFFSET_UNIT = 0.125

_WORTH_A_SECOND_LOOK = -2.0  # log odds
_CERTAIN = 4.0
_SAME_CENTRE = 0.12  # m
_AT_ONCE = 8  # windows whose voxels fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Verifier:
    layers: tuple[Layer, ...]
    calibration: Array  # the weights of the two logits, and a bias

    def __post_init__(self) -> None:
        shape = COLUMNS, CHANNELS
        for layer in self.layers:
            shape = layer.output_shape(*shape)
        if shape != (1, OUTPUTS) or self.calibration.shape != (3,):
            raise BilasError("the verifier does not give a score and a box")

    def log_odds(self, outputs: Array) -> Array:
        """That a detection is true."""
        present, clear, bias = self.calibration.tolist()
        return (present * outputs[:, PRESENT] + clear * outputs[:, CLEAR] + bias).astype(float)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One row for each centre that the windows point to. All is in the level frame."""

    log_odds: Array
    centers: Array  # (n, 2)
    sizes: Array  # (n, 3)
    yaws: Array


def verify(
    view: View, floor_z: float, places: Array, target: Target, verifier: Verifier
) -> Verdicts:
    """Look at each place, and again, mirrored and centred, where that leaves a doubt."""
    outputs, centers = _look(view, floor_z, places, target, verifier, mirrored=False)
    log_odds = verifier.log_odds(outputs)
    best = peaks(centers, log_odds, _SAME_CENTRE)
    places, outputs, centers, log_odds = places[best], outputs[best], centers[best], log_odds[best]
    settled = (log_odds > _CERTAIN) & (np.hypot(*(centers - places).T) < _SAME_CENTRE)
    again = (log_odds > _WORTH_A_SECOND_LOOK) & ~settled
    places[again] = centers[again]
    outputs[again], centers[again] = _look(
        view, floor_z, places[again], target, verifier, mirrored=True
    )
    log_odds = (log_odds + verifier.log_odds(outputs)) / 2
    axis = np.angle(_complex(outputs[:, AXIS])) / 2
    backwards = (_complex(outputs[:, FACING]) * np.exp(-1j * axis)).real < 0
    return Verdicts(
        log_odds=log_odds,
        centers=centers,
        sizes=np.exp(outputs[:, LOG_SIZE].clip(-1, 1)) * target.size,
        yaws=np.angle(_complex(places)) + axis + np.pi * backwards,
    )


def mirror(outputs: Array) -> None:
    """Turn outputs, in place, into those for the window's mirror image."""
    for pair in (OFFSET, FACING, AXIS):
        outputs[:, pair.start + 1] *= -1


def _look(
    view: View, floor_z: float, places: Array, target: Target, verifier: Verifier, mirrored: bool
) -> tuple[Array, Array]:
    """The network's outputs, and the centres that they point to."""
    outputs = np.empty((len(places), OUTPUTS), np.float32)
    for first in range(0, len(places), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        blocks = voxels(view, floor_z, places[some], target.window)
        outputs[some] = run_network(
            verifier.layers, blocks[:, :, ::-1].copy() if mirrored else blocks
        )
    if mirrored:
        mirror(outputs)
    away = np.exp(1j * np.angle(_complex(places)))
    step = _complex(outputs[:, OFFSET]) * away * (OFFSET_UNIT * target.window[0])
    return outputs, places + np.column_stack([step.real, step.imag])


def _complex(pairs: Array) -> Array:
    return pairs[:, 0] + 1j * pairs[:, 1]
