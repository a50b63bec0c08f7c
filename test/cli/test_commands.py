"""The commands, on simulated scans."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from bilas_ros.core.geometry import make_pose, transform
from bilas_ros.core.scan import Scan
from bilas_ros.io.bags import Bag
from bilas_ros.io.files import read_scan
from bilas_ros.io.labelled import read_labels
from bilas_ros.io.pcd import write_pcd
from bilas_ros.io.received import read_detections
from bilas_ros.io.recording import BagWriter
from bilas_ros.io.stamped import SECOND, Header

ROOT = Path(__file__).parents[2]


def places(line):
    return np.array([found["center"] for found in line["detections"]]).reshape(-1, 3)


def chairs(office):
    labels = read_labels(office)["scan_0000.pcd"].labels
    return np.array([label.box.center for label in labels if label.class_name == "chair"])


def assert_all_found(line, truth):
    distances = np.linalg.norm(places(line)[:, None] - truth, axis=2)
    assert len(truth) == 3
    assert (distances.min(axis=0) < 0.3).all()


def test_json_has_a_line_a_scan_in_input_order(bilas, office):
    paths = [office / "scan_0001.pcd", office / "scan_0000.pcd"]
    outcome = bilas("detect", *paths, "--json")
    assert outcome.status == 0
    assert [line["source"] for line in outcome.lines] == [str(path) for path in paths]
    line = outcome.lines[1]
    assert list(line) == ["source", "foci", "detections", "ms"]
    assert list(line["foci"][0]) == ["center", "size", "saliency", "position"]
    assert list(line["detections"][0]) == ["class", "score", "bbox", "center", "size", "yaw"]
    assert list(line["ms"]) == ["render", "attention", "classify"]
    assert_all_found(line, chairs(office))


def test_a_search_that_meets_its_deadline_says_how_far_it_got(bilas, office):
    hurried = "detect", office / "scan_0000.pcd", "--deadline-ms", 0.001
    (line,) = bilas(*hurried, "--json").lines
    assert line["foci_searched"] == 1 < len(line["foci"])
    assert f"1 of {len(line['foci'])} foci" in bilas(*hurried).out


def test_a_bad_file_is_reported_and_the_others_are_processed(bilas, office, tmp_path):
    (tmp_path / "bad.pcd").write_text("nonsense")
    outcome = bilas("detect", tmp_path / "bad.pcd", tmp_path / "gone.pcd", office)
    assert outcome.status == 1
    assert "bad.pcd: not a PCD file" in outcome.err
    assert "gone.pcd: No such file" in outcome.err
    assert re.findall(r"scan_000\d", outcome.out) == ["scan_0000", "scan_0001"]
    assert re.search(r"chair +[01]\.\d\d", outcome.out)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--min-score 2", "min_score must be from 0 to 1"),
        ("--origin 1,2", "three numbers"),
        ("--min-range 9 --max-range 8", "must be less than max_range"),
        ("--classes unicorn", "unicorn"),
    ],
)
def test_a_bad_option_is_refused_with_its_reason(bilas, office, words, cause):
    outcome = bilas("detect", office, *words.split())
    assert (outcome.status != 0, outcome.out) == (True, "")
    assert cause in outcome.err


@pytest.mark.parametrize("origin", ["-500000,5000000,20", "-500000 5000000 20"])
def test_origin_places_a_cloud_in_map_coordinates(bilas, office, tmp_path, origin):
    offset, path = np.array([-500_000, 5_000_000, 20]), tmp_path / "map.xyz"
    np.savetxt(path, read_scan(office / "scan_0000.pcd").points + offset, fmt="%.3f")
    assert "--origin" in bilas("detect", path).err
    (line,) = bilas("detect", "--origin", *origin.split(), path, "--json").lines
    assert_all_found(line, chairs(office) + offset)


def write_bag(path, scans, frame="lidar", links=()):
    with BagWriter(path) as bag:
        if links:
            bag.write("/tf_static", 0, bag.messages.transforms(links))
        for number, scan in enumerate(scans, start=1):
            header = Header(number * SECOND, frame)
            bag.write("/points", header.stamp, bag.messages.cloud(header, scan))


@pytest.mark.parametrize("frame", ["lidar", "base_link"])
def test_a_bags_tf_places_a_sensor_that_hangs_upside_down(bilas, office, tmp_path, frame):
    scan, level = read_scan(office / "scan_0000.pcd"), make_pose((3, -1, 0.6), yaw=1)
    hanging = level @ make_pose(roll=np.pi)
    to_frame = np.linalg.inv(hanging) @ level if frame == "lidar" else level
    links = [(Header(0, "base_link"), "lidar", hanging)]
    write_bag(tmp_path / "run", [Scan(transform(to_frame, scan.points))], frame, links)
    (line,) = bilas("detect", tmp_path / "run", "--json", "--target-frame", "base_link").lines
    assert (line["frame"], line["stamp"]) == ("base_link", 1)
    assert_all_found(line, transform(level, chairs(office)))


def test_the_last_floor_serves_within_a_bag_but_not_between_files(bilas, office, tmp_path):
    whole = read_scan(office / "scan_0000.pcd")
    floorless = Scan(whole.points[whole.points[:, 2] > 0])
    write_bag(tmp_path / "run", [whole, floorless])
    write_pcd(tmp_path / "floorless.pcd", floorless)
    out = bilas("detect", tmp_path / "run", tmp_path / "floorless.pcd").out
    assert re.search(r"run#1: .*the last good one", out)
    assert re.search(r"floorless.pcd: .*went without it", out)


@pytest.mark.parametrize("header", [Header(9 * SECOND, "rear"), Header(SECOND, "front")])
def test_nor_for_another_sensor_or_after_a_jump_back_in_time(bilas, office, tmp_path, header):
    whole = read_scan(office / "scan_0000.pcd")
    with BagWriter(tmp_path / "run") as bag:
        bag.write("/points", 1, bag.messages.cloud(Header(5 * SECOND, "front"), whole))
        floorless = Scan(whole.points[whole.points[:, 2] > 0])
        bag.write("/points", 2, bag.messages.cloud(header, floorless))
    assert re.search(r"run#1: .*went without it", bilas("detect", tmp_path / "run").out)


def test_a_cloud_in_centimetres_is_remarked_on(bilas, office, tmp_path):
    write_pcd(tmp_path / "cm.pcd", Scan(100 * read_scan(office / "scan_0000.pcd").points))
    assert "must be in metres" in bilas("detect", tmp_path / "cm.pcd").err
    assert "must be in metres" not in bilas("detect", office).err


def test_record_and_out_may_name_one_folder(bilas, office, tmp_path):
    folder = tmp_path / "results"
    assert bilas("detect", office, "--record", folder, "--out", folder).status == 0
    assert sorted(path.suffix for path in folder.iterdir()) == [".mcap", ".png", ".png", ".yaml"]


def test_record_and_out_keep_every_scan_and_overwrite_no_bag(bilas, office, tmp_path):
    scan, record = office / "scan_0000.pcd", tmp_path / "results"
    outcome = bilas("detect", scan, scan, "--json", "--record", record, "--out", tmp_path)
    assert {path.name for path in tmp_path.glob("*.png")} == {"scan_0000.png", "scan_0000-2.png"}
    with Bag(record) as bag:
        names = "depth reflectance view saliency foci detections detections_3d annotated markers"
        assert {t: bag.count(t) for t in bag.topics} == {f"/bilas/{n}": 2 for n in names.split()}
        recorded, _ = bag.messages(["/bilas/detections_3d"])
    centers = [found.box.center for found in read_detections(recorded.message)]
    assert np.allclose(centers, places(outcome.lines[0]), atol=1e-3)
    again = bilas("detect", scan, "--record", record)
    assert (again.status, again.out) == (1, "")
    assert "never overwritten" in again.err


def test_a_simulated_bag_gives_the_detections_of_the_simulated_folder(bilas, office, tmp_path):
    options = "--bag --count 2 --scene office --sensor tilting_361x210"
    assert bilas("simulate", tmp_path / "run", *options.split(), "--out", tmp_path).status == 0
    assert len(list(tmp_path.glob("*.png"))) == 2
    from_bag, from_files = (bilas("detect", p, "--json").lines for p in (tmp_path / "run", office))
    assert [line["detections"] for line in from_bag] == [line["detections"] for line in from_files]


def test_evaluate_counts_and_draws_a_miss_and_a_false_detection(bilas, office, tmp_path):
    folder = shutil.copytree(office, tmp_path / "moved")
    labels = json.loads((folder / "labels.json").read_text())
    before = bilas("evaluate", folder, "--json").lines[0]
    chair = next(o for o in labels["scan_0000.pcd"]["objects"] if o["class"] == "chair")
    chair["center"][0] += 20
    (folder / "labels.json").write_text(json.dumps(labels))
    after = bilas("evaluate", folder, "--json", "--out", tmp_path).lines[0]
    assert (after["found"], after["false"]) == (before["found"] - 1, before["false"] + 1)
    assert after["average_precision"] < before["average_precision"]
    assert (tmp_path / "scan_0000.png").exists()


def test_evaluate_puts_the_focused_search_beside_the_exhaustive_one(bilas, office):
    rows = re.findall(r"all +(\w+) +2 +\d of \d", bilas("evaluate", office, "--exhaustive").out)
    assert rows == ["exhaustive", "focused"] * 2


def test_attend_finds_the_odd_spot_in_an_8_and_a_16_bit_picture(bilas, tmp_path):
    picture = cv2.circle(np.full((200, 300), 40, np.uint8), (220, 60), 12, 250, cv2.FILLED)
    paths = tmp_path / "grey.png", tmp_path / "depth.png"
    cv2.imwrite(str(paths[0]), picture)
    cv2.imwrite(str(paths[1]), 1000 + picture.astype(np.uint16))
    (line,) = bilas("attend", *paths, "--json", "--out", tmp_path).lines
    assert line["foci"][0]["center"] == pytest.approx([220, 60], abs=8)
    assert line["foci"][0]["position"] is None
    assert (tmp_path / "grey_foci.png").exists()
    paths[1].write_bytes(b"")
    assert "depth.png is not a picture" in bilas("attend", *paths).err


def python(code):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("command", ["detect", "attend", "simulate", "evaluate"])
def test_help_needs_no_heavy_import(command):
    done = python(
        "import sys; sys.modules.update(numba=None, cv2=None, scipy=None)\n"
        f"from bilas_ros.cli.main import main; main(['{command}', '--help'])"
    )
    assert f"usage: bilas {command}" in done.stdout


def test_a_missing_extra_names_the_install_command(tmp_path):
    done = python(
        "import sys; sys.modules.update(embreex=None)\n"
        f"from bilas_ros.cli.main import main; sys.exit(main(['simulate', {str(tmp_path)!r}]))"
    )
    assert done.returncode == 1
    assert "pip install embreex" in done.stderr


def test_the_library_example_of_the_manual_runs(office, tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    np.save(tmp_path / "points.npy", read_scan(office / "scan_0000.pcd").points)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert len([line for line in example.splitlines() if line]) == 5
    assert capsys.readouterr().out.count("chair") >= 3
