import json
import zipfile
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bilas_ros.core.errors import BilasError
from bilas_ros.models.files import load_model, load_models, model_bytes
from bilas_ros.models.names import SHIPPED

CHAIR = SHIPPED / "chair.npz"


def altered(folder, member, content):
    path = folder / "altered.npz"
    with zipfile.ZipFile(CHAIR) as source, zipfile.ZipFile(path, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, content if name == member else source.read(name))
    return path


def saved(array):
    content = BytesIO()
    np.save(content, array)
    return content.getvalue()


def header(**changes):
    with zipfile.ZipFile(CHAIR) as source:
        return json.dumps(json.loads(source.read("header.json")) | changes)


@pytest.mark.parametrize("name", ["chair", "sofa", "person"])
def test_a_shipped_model_opens_whole_and_says_how_it_was_made(name):
    [model] = load_models(name)
    assert model.name == name
    assert model.training["own_scans"] == 0
    assert model_bytes(model) == (SHIPPED / f"{name}.npz").read_bytes()


def test_classes_are_read_as_people_type_them():
    assert [model.name for model in load_models(" Chair , sofa,")] == ["chair", "sofa"]
    with pytest.raises(BilasError, match=r"chiar.*chair, person, sofa"):
        load_models("chiar")
    with pytest.raises(BilasError, match="two models of one class"):
        load_models(f"chair,{CHAIR}")


def test_a_newer_model_is_refused_by_name(tmp_path):
    with pytest.raises(BilasError, match=r"altered\.npz.*version 2"):
        load_model(altered(tmp_path, "header.json", header(version=2)))


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("header.json", "[]"),
        ("header.json", header(size=[1, 1, 1e9])),
        ("header.json", header(layers=[])),
        ("verifier.1.weights.npy", saved(np.zeros((3, 3, 5, 64)))),
        ("verifier.0.bias.npy", saved(np.full(64, np.nan))),
        ("top_down.maps.npy", saved(np.zeros((2, 2)))),
        ("metric_cascade.features.npy", saved(np.zeros(3))),
    ],
    ids=range(7),
)
def test_parts_that_do_not_fit_are_refused_by_name(tmp_path, member, content):
    with pytest.raises(BilasError, match=r"altered\.npz"):
        load_model(altered(tmp_path, member, content))


def test_a_pickle_inside_is_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(BilasError, match="damaged"):
        load_model(altered(tmp_path, "top_down.cues.npy", saved(np.array([Trap()]))))
    assert not (tmp_path / "ran").exists()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_flipped_file_is_refused_or_unchanged(tmp_path_factory, where, cut):
    whole = CHAIR.read_bytes()
    at = int(where * len(whole))
    path = tmp_path_factory.mktemp("model") / "hurt.npz"
    path.write_bytes(whole[:at] + (b"" if cut else bytes([whole[at] ^ 255]) + whole[at + 1 :]))
    try:
        assert model_bytes(load_model(path)) == whole
    except BilasError as error:
        assert "hurt.npz" in str(error)
