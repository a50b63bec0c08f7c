"""Runs a small convolutional network. Most activations are zero, and those cost nothing here."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import carray

from bilas_ros.classifier.registers import STACK_FLOATS, stack_floats
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.errors import BilasError

_BLOCK = STACK_FLOATS  # outputs summed side by side


@dataclass(frozen=True, eq=False)
class Layer:
    """A square convolution. One as large as its input, with no padding, is a dense layer."""

    weights: Array  # (side, side, inputs, outputs)
    bias: Array  # (outputs,)
    stride: int
    padding: int

    @cached_property
    def packed(self) -> tuple[Array, Array]:
        """The weights as int16 (blocks of outputs, inputs, _BLOCK), and each output's unit.

        Loading weights takes longer than multiplying by them, so half the bytes are twice as fast.
        """
        rows = self.weights.reshape(-1, len(self.bias))
        units = np.abs(rows).max(axis=0) / np.float32(32_000) + np.finfo(np.float32).tiny
        rows = np.pad(np.rint(rows / units), [(0, 0), (0, -len(units) % _BLOCK)])
        spare = np.empty(rows.size + 32, np.int16)
        start = -spare.ctypes.data % 64 // 2  # on a cache line, or loads would straddle two
        packed = spare[start : start + rows.size].reshape(-1, len(rows), _BLOCK)
        packed[:] = rows.reshape(len(rows), -1, _BLOCK).swapaxes(0, 1)
        return packed, units

    def output_shape(self, side: int, channels: int) -> tuple[int, int]:
        """The side and channels that this layer makes of an input's."""
        span = len(self.weights)
        fits = (
            self.weights.shape == (span, span, channels, *self.bias.shape) and self.bias.ndim == 1
        )
        if not (fits and self.stride > 0 and 0 <= self.padding < span <= side + 2 * self.padding):
            raise BilasError("the network's layers do not fit together")
        return (side + 2 * self.padding - span) // self.stride + 1, len(self.bias)


def run_network(layers: tuple[Layer, ...], inputs: Array) -> Array:
    """(n, outputs) for inputs (n, side, side, channels). A rectifier precedes every layer."""
    for layer in layers:
        geometry = len(layer.weights), layer.stride, layer.padding
        inputs = _convolve(inputs, *layer.packed, layer.bias, *geometry)
    return inputs[:, 0, 0]


@kernel
def _convolve(
    inputs: Array, packed: Array, units: Array, bias: Array, span: int, stride: int, padding: int
) -> Array:
    count, side, _, channels = inputs.shape
    steps = (side + 2 * padding - span) // stride + 1
    outputs = np.empty((count, steps, steps, len(bias)), np.float32)
    sums, weights = carray(stack_floats(), _BLOCK), packed.ravel()
    for n in range(count):
        values = inputs[n].ravel()
        indices, starts = _positive(values, channels)
        for block, v, u in np.ndindex(len(packed), steps, steps):
            top, left = v * stride - padding, u * stride - padding
            for c in range(_BLOCK):
                sums[c] = 0
            for y in range(max(top, 0), min(top + span, side)):
                to_row = ((block * span + y - top) * span - y * side - left) * channels
                first, last = y * side + max(left, 0), y * side + min(left + span, side)
                for i in range(starts[first], starts[last]):
                    row, value = (indices[i] + to_row) * _BLOCK, values[indices[i]]
                    for c in range(_BLOCK):
                        sums[c] += value * np.float32(weights[np.uint64(row + c)])
            for c in range(min(_BLOCK, len(bias) - block * _BLOCK)):
                output = np.uint64(block * _BLOCK + c)
                outputs[n, v, u, output] = sums[c] * units[output] + bias[output]
    return outputs


@kernel
def _positive(values: Array, channels: int) -> tuple[Array, Array]:
    """The indices of the values above zero, and where each pixel's start among them."""
    indices = np.empty(len(values) + 1, np.uint32)
    starts, count = np.empty(len(values) // channels + 1, np.uint64), np.uint64(0)
    starts[0] = 0
    for pixel in range(len(starts) - 1):
        for i in range(np.uint64(pixel * channels), np.uint64((pixel + 1) * channels)):
            indices[count] = i
            count += np.uint64(values[i] > 0)
        starts[pixel + 1] = count
    return indices, starts
