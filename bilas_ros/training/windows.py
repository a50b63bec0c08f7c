"""The verifier's lessons: windows drawn afresh from the examples, the hard ones more often."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bilas_ros.classifier import verifier
from bilas_ros.classifier.voxels import voxels
from bilas_ros.core.arrays import Array
from bilas_ros.core.target import Target
from bilas_ros.simulation.faults import roughened
from bilas_ros.training.examples import Example

BATCH = 192
_SHUFFLED = 8 * BATCH
_INSIDE, _CLEAR = 0.04, 0.16  # m outside a footprint; in between, the score is left open
_ROUGHENED = 0.5  # the share of lessons
_LEAST_CHANCE = 0.1  # of being drawn, for a window that is judged right
_LEAST_CHANCE_OF_OBJECTS = 0.4


@dataclass(frozen=True, eq=False)
class Batch:
    windows: Array  # their numbers, for `Lessons.report`
    voxels: Array
    outputs: Array  # the right ones
    score_weights: Array
    box_weights: Array


class Lessons:
    def __init__(
        self,
        examples: Sequence[Example],
        proposals: Sequence[Array],
        target: Target,
        rng: np.random.Generator,
    ) -> None:
        self._examples, self._target, self._rng = examples, target, rng
        self._places = [
            np.vstack(
                [
                    places,
                    *(
                        x.box.center[:2]
                        for x, seen in zip(example.labels, example.recognisable, strict=False)
                        if seen
                    ),
                ]
            )
            for example, places in zip(examples, proposals, strict=True)
        ]
        self._starts = np.cumsum([0, *map(len, self._places)])
        self._chances = np.full(self._starts[-1], 0.6)

    def batches(self) -> Iterator[Batch]:
        """Without end."""
        waiting, count = [], 0
        while True:
            for number in self._rng.permutation(len(self._examples)):
                chances = self._chances[self._starts[number] : self._starts[number + 1]]
                drawn = np.flatnonzero(self._rng.random(len(chances)) < chances)
                if len(drawn):
                    waiting.append(self._lesson(number, drawn))
                    count += len(drawn)
                if count >= _SHUFFLED:
                    rows = [row for lesson in waiting for row in zip(*lesson, strict=True)]
                    for chosen in self._rng.permutation(count)[:_SHUFFLED].reshape(-1, BATCH):
                        yield Batch(*map(np.array, zip(*(rows[i] for i in chosen), strict=True)))
                    waiting, count = [], 0

    def report(self, batch: Batch, scores: Array) -> None:
        """Tell the network's scores, so that the windows that it gets wrong come back sooner."""
        truth = batch.outputs[:, verifier.PRESENT]
        least = np.where(truth > 0, _LEAST_CHANCE_OF_OBJECTS, _LEAST_CHANCE)
        error = np.abs(scores - truth) * batch.score_weights[:, verifier.PRESENT]
        self._chances[batch.windows] = (self._chances[batch.windows] + least + 4 * error).clip(
            0, 2
        ) / 2

    def _lesson(self, number: int, drawn: Array) -> tuple[Array, ...]:
        example, rng, target = self._examples[number], self._rng, self._target
        places = self._places[number][drawn] + rng.normal(
            0, 0.045 * target.window[0], (len(drawn), 2)
        )
        wider, taller = rng.uniform(0.92, 1.08) * rng.uniform(0.93, 1.07, 2)
        window = target.window[0] * wider, target.window[1] * taller
        view = example.view()
        if rng.random() < _ROUGHENED:
            view = replace(view, depth=roughened(view.depth, rng))
        blocks = voxels(view, example.rough_floor(rng), places, window)

        nearest, outside = example.nearest(places)
        found = (outside < _CLEAR) & example.recognisable[nearest]
        outputs = np.zeros((len(places), verifier.OUTPUTS), np.float32)
        score_weights = np.zeros((len(places), 2), np.float32)
        score_weights[outside >= _CLEAR] = 1
        score_weights[outside < _INSIDE, verifier.CLEAR] = 1
        for i in np.flatnonzero(found):
            label, away = example.labels[nearest[i]], complex(*places[i])
            offset = (
                (complex(*label.box.center[:2]) - away)
                * abs(away)
                / away
                / (verifier.OFFSET_UNIT * window[0])
            )
            facing = np.exp(1j * label.box.yaw) * abs(away) / away
            outputs[i, [verifier.PRESENT, verifier.CLEAR]] = 1, not label.difficult
            for where, value in (
                (verifier.OFFSET, offset),
                (verifier.FACING, facing),
                (verifier.AXIS, facing**2),
            ):
                outputs[i, where] = value.real, value.imag
            outputs[i, verifier.LOG_SIZE] = np.log(
                np.divide(label.box.size, target.size) / (wider, wider, taller)
            )
            score_weights[i, verifier.PRESENT] = (outside[i] < _INSIDE) * min(
                1, 0.2 + label.visible
            )
        if rng.random() < 0.5:
            blocks = blocks[:, :, ::-1]
            verifier.mirror(outputs)
        return (
            self._starts[number] + drawn,
            blocks,
            outputs,
            score_weights,
            found.astype(np.float32),
        )
