"""A model file is a zip of numpy arrays and one JSON header. It holds no code."""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from bilas_ros.attention.top_down import TopDownWeights
from bilas_ros.classifier.cascade import Cascade
from bilas_ros.classifier.model import Model
from bilas_ros.classifier.network import Layer
from bilas_ros.classifier.patches import PANEL
from bilas_ros.classifier.verifier import Verifier
from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import as_vector
from bilas_ros.models.names import model_paths

FORMAT, VERSION = "bilas_ros model", 1
MAX_BYTES = 200_000_000  # unpacked; the shipped ones hold 2 MB

_CASCADES = ("metric_cascade", "depth_cascade", "reflectance_cascade")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    TypeError,
    IndexError,
    NotImplementedError,
    RuntimeError,
    MemoryError,
    OverflowError,
)


def load_models(classes: str) -> tuple[Model, ...]:
    """The models for shipped names and paths, with commas between."""
    models = tuple(map(load_model, model_paths(classes)))
    names = [model.name for model in models]
    if len(set(names)) < len(names):
        raise BilasError(f"classes holds two models of one class: {', '.join(names)}")
    return models


def load_model(path: Path) -> Model:
    try:
        return _load(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise BilasError(f"cannot read the model {path}: {error.strerror}") from None
    except BilasError as error:
        raise BilasError(f"cannot use the model {path}: {error}") from None
    except _DAMAGE as error:
        raise BilasError(f"{path} is damaged or is no model: {error}") from None


def model_bytes(model: Model) -> bytes:
    """The file's content. The same model always gives the same bytes."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "class": model.name,
        "size": model.size,
        "layers": [{"stride": x.stride, "padding": x.padding} for x in model.verifier.layers],
        "training": model.training,
    }
    arrays = {"verifier.calibration": model.verifier.calibration}
    for i, layer in enumerate(model.verifier.layers):
        arrays |= {
            f"verifier.{i}.weights": layer.weights.astype(np.float16),
            f"verifier.{i}.bias": layer.bias,
        }
    for name in ("top_down", *_CASCADES):
        part = getattr(model, name)
        arrays |= {f"{name}.{field.name}": getattr(part, field.name) for field in fields(part)}
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(header, indent=2))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)
    return content.getvalue()


@lru_cache(maxsize=16)  # nodes in one process share a model
def _load(path: Path, modified: int) -> Model:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise BilasError(f"it holds more than {MAX_BYTES // 10**6} MB")
        header = json.loads(archive.read("header.json"))
        if header["format"] != FORMAT:
            raise ValueError(f"its format is {header['format']!r}")
        if header["version"] > VERSION:
            raise BilasError(
                f"it has format version {header['version']}, and this release reads up to "
                f"{VERSION}. Upgrade bilas_ros"
            )
        arrays = {
            name.removesuffix(".npy"): np.load(BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
            if name.endswith(".npy")
        }
    return _assemble(header, arrays)


def _assemble(header: dict[str, Any], arrays: Mapping[str, Array]) -> Model:
    def numbers(name: str) -> Array:
        values = np.ascontiguousarray(arrays[name], np.float32)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} is not finite")
        return values

    layers = tuple(
        Layer(
            numbers(f"verifier.{i}.weights"),
            numbers(f"verifier.{i}.bias"),
            int(x["stride"]),
            int(x["padding"]),
        )
        for i, x in enumerate(header["layers"])
    )
    cascades = {
        name: Cascade(*(arrays[f"{name}.{field.name}"] for field in fields(Cascade)))
        for name in _CASCADES
    }
    if cascades["metric_cascade"].window.tolist() != [PANEL, 2 * PANEL]:
        raise ValueError("its metric cascade has the wrong window")
    return Model(
        name=header["class"],
        size=as_vector(header["size"]),
        top_down=TopDownWeights(numbers("top_down.maps"), numbers("top_down.cues")),
        verifier=Verifier(layers, numbers("verifier.calibration")),
        training=header["training"],
        **cascades,
    )
