"""Trains the verifier's network with torch, and hands it over as plain arrays."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from bilas_ros.classifier import verifier
from bilas_ros.classifier.network import Layer
from bilas_ros.classifier.voxels import CHANNELS
from bilas_ros.training.windows import Batch, Lessons

# Outputs, span, stride and padding. The voxels' side goes 24, 12, 12, 6, 6, 3, 1.
_LAYERS = (
    (64, 3, 2, 1),
    (64, 3, 1, 1),
    (96, 3, 2, 1),
    (96, 3, 1, 1),
    (128, 3, 2, 1),
    (192, 3, 1, 0),
)
_RATE = 0.01


class _Convolution(nn.Module):
    """Its weights are a matrix, as the Muon optimiser needs."""

    def __init__(self, inputs: int, outputs: int, span: int, stride: int, padding: int) -> None:
        super().__init__()
        self.shape, self.stride, self.padding = (outputs, span, span, inputs), stride, padding
        self.weight = nn.Parameter(torch.randn(outputs, span * span * inputs) * 0.05)
        self.norm = nn.BatchNorm2d(outputs)
        nn.init.constant_(self.norm.bias, -0.3)  # fewer activations above zero run faster

    def forward(self, inputs: Tensor) -> Tensor:
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return self.norm(functional.conv2d(inputs, weight, None, self.stride, self.padding)).relu_()

    def export(self) -> Layer:
        norm = self.norm
        assert norm.running_mean is not None and norm.running_var is not None
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        weights = (self.weight * gain[:, None]).view(self.shape).permute(1, 2, 3, 0)
        return _layer(weights, norm.bias - gain * norm.running_mean, self.stride, self.padding)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [CHANNELS, *(layer[0] for layer in _LAYERS)]
        self.convolutions = [
            _Convolution(n, *layer) for n, layer in zip(widths, _LAYERS, strict=False)
        ]
        self.body, self.head = (
            nn.Sequential(*self.convolutions),
            nn.Linear(widths[-1], verifier.OUTPUTS),
        )

    def forward(self, voxels: Tensor) -> Tensor:
        return self.head(self.body(voxels.permute(0, 3, 1, 2)).flatten(1))

    def export(self) -> tuple[Layer, ...]:
        head = _layer(self.head.weight.T[None, None], self.head.bias, 1, 0)
        return (*(convolution.export() for convolution in self.convolutions), head)


def _layer(weights: Tensor, bias: Tensor, stride: int, padding: int) -> Layer:
    """Rounded as the model file will hold it."""
    return Layer(
        weights.detach().half().float().contiguous().numpy(),
        bias.detach().numpy().copy(),
        stride,
        padding,
    )


def train_network(lessons: Lessons, steps: int, counted: Iterable[int]) -> Network:
    """`counted` is range(steps), perhaps behind a progress bar."""
    network = Network()
    matrices = [convolution.weight for convolution in network.convolutions]
    others = [p for p in network.parameters() if not any(p is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(
            matrices, _RATE, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, _RATE, weight_decay=0.0, fused=True),
    ]
    half_precision = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for step, batch in zip(counted, lessons.batches(), strict=False):
        with torch.autocast("cpu", enabled=half_precision):
            outputs = network(torch.from_numpy(batch.voxels)).float()
        network.zero_grad()
        _loss(outputs, batch).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1 - step / steps)
            optimiser.step()
        lessons.report(batch, outputs[:, verifier.PRESENT].detach().sigmoid().numpy())
    return network.eval()


def _loss(outputs: Tensor, batch: Batch) -> Tensor:
    wanted = torch.from_numpy(batch.outputs)
    logits = [verifier.PRESENT, verifier.CLEAR]
    score = 1.5 * functional.binary_cross_entropy_with_logits(
        outputs[:, logits], wanted[:, logits], torch.from_numpy(batch.score_weights)
    )
    errors = functional.smooth_l1_loss(outputs, wanted, reduction="none", beta=0.2)
    parts = {
        0.3: verifier.OFFSET,
        0.4: verifier.LOG_SIZE,
        0.15: verifier.FACING,
        0.1: verifier.AXIS,
    }
    box = sum(weight * errors[:, part].sum(1) for weight, part in parts.items())
    return score + (box * torch.from_numpy(batch.box_weights)).mean()
