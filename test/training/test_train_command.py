import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import trimesh

from bilas_ros.classifier.network import run_network
from bilas_ros.classifier.voxels import CHANNELS, COLUMNS
from bilas_ros.cli.main import main
from bilas_ros.io.labelled import write_labelled
from bilas_ros.io.pcd import write_pcd
from bilas_ros.models.files import load_model
from bilas_ros.simulation.scenes import simulate
from bilas_ros.training.own_scans import read_examples

INSTALLED_SCRIPT = Path(__file__).parents[2] / "resource/bilas"
NO_TORCH = "training needs torch: ./run pip install torch"


@pytest.fixture
def cone(tmp_path):
    trimesh.creation.cone(0.3, 0.9).export(tmp_path / "cone.stl")
    return str(tmp_path / "cone.stl")


def test_a_mesh_becomes_a_model_that_finds_it(tmp_path, cone):
    pytest.importorskip("torch", reason=NO_TORCH)
    model = tmp_path / "my models" / "cone.npz"
    write_labelled(tmp_path / "building", [simulate(0, "tilting_181x210", "office")])
    words = ["train", "cone", "--meshes", cone, "--out", model, "--effort", "0.05"]
    command = [sys.executable, INSTALLED_SCRIPT, *words, "--scans", tmp_path / "building"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    recall = done.stdout.splitlines()[1].split()[3]
    assert float(recall.rstrip("%")) >= 60
    loaded = load_model(model)
    assert (loaded.name, loaded.training["own_scans"]) == ("cone", 1)
    assert loaded.size == pytest.approx((0.6, 0.6, 0.9), abs=0.02)
    assert cv2.imread(str(model.with_suffix(".report.png"))).any()


def test_the_exported_network_computes_what_torch_does():
    torch = pytest.importorskip("torch", reason=NO_TORCH)
    from bilas_ros.training.network import Network

    torch.manual_seed(0)
    network, voxels = Network(), torch.rand(8, COLUMNS, COLUMNS, CHANNELS)
    for _ in range(30):  # moves the normalisation's running statistics, which export folds in
        network(voxels)
    expected = network.eval()(voxels).detach().numpy()
    np.testing.assert_allclose(run_network(network.export(), voxels.numpy()), expected, atol=0.02)


def test_a_preview_is_drawn_and_nothing_trained(tmp_path, cone):
    assert main(["train", "cone", "--meshes", cone, "--out", f"{tmp_path}/c.npz", "--preview"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.preview.png", "cone.stl"]


def test_a_model_is_not_overwritten_unasked(tmp_path, cone, capsys):
    (tmp_path / "c.npz").write_text("mine")
    assert main(["train", "cone", "--meshes", cone, "--out", str(tmp_path / "c.npz")]) == 1
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / "c.npz").read_text() == "mine"


@pytest.mark.parametrize(("name", "cause"), [("robot", "--meshes"), ("a,b", "name")])
def test_a_class_that_cannot_be_trained_is_refused_at_once(tmp_path, capsys, name, cause):
    assert main(["train", name, "--out", str(tmp_path / "c.npz"), "--preview"]) == 1
    assert cause in capsys.readouterr().err


def test_own_scans_bring_their_labels_or_count_as_free_of_the_object(tmp_path):
    labelled = simulate(0, "tilting_181x210", "office")
    write_labelled(tmp_path / "labelled", [labelled])
    (tmp_path / "plain").mkdir()
    write_pcd(tmp_path / "plain" / "a.pcd", labelled.scan)
    [with_chairs], _ = read_examples(tmp_path / "labelled", "chair")
    [without], _ = read_examples(tmp_path / "plain", "chair")
    assert (len(with_chairs.labels), len(without.labels)) == (3, 0)
    assert without.floor_z == pytest.approx(labelled.floor_z, abs=0.03)
