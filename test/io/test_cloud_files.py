"""Cloud files and labelled folders, as tools and people write them."""

import json

import numpy as np
import pypcd4
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import Box, make_pose
from bilas_ros.core.scan import Label, LabelledScan, Scan
from bilas_ros.io.files import find_inputs, read_scan
from bilas_ros.io.labelled import read_labelled, write_labelled

TABLE = np.array([[1.5, -2, 0.25, 10], [3, 4, 5, 20], [-6, 0.5, 8, 30]], np.float32)
ROWS = "1.5 -2 0.25 10\n3 4 5 20\n-6 0.5 8 30\n"
PCD = (
    "VERSION .7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 3\n"
    "HEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA ascii\n"
)
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nproperty float intensity\nend_header\n"
)
MESH = PLY.replace("end_", "element face 1\nproperty list uchar int vertex_index\nend_")


def binary_ply(order):
    header = PLY.replace("ascii", f"binary_{'little' if order == '<' else 'big'}_endian")
    return header.encode() + TABLE.astype(f"{order}f4").tobytes()


BINARY_PCD = PCD.replace("ascii", "binary").encode() + TABLE.tobytes()
GOOD = {
    "plain.pcd": PCD + ROWS,
    "windows.PCD": "\ufeff" + (PCD + ROWS).replace("\n", "\r\n"),
    "spaced.pcd": "# Küche\n" + PCD + ROWS.replace(" ", " \t").replace("\n", " \n\n"),
    "binary.pcd": BINARY_PCD,
    "ascii.ply": PLY + ROWS,
    "windows.ply": "\ufeff" + (PLY + ROWS).replace("\n", "\r\n"),
    "mesh.ply": MESH + ROWS + "3 0 1 2\n",
    "camera_first.ply": PLY.replace("element", "element camera 1\nproperty float x\nelement")
    + "7\n"
    + ROWS,
    "coloured.ply": PLY.replace("end_header", "comment end_header\nproperty uint rgb\nend_header")
    + ROWS.replace("\n", " 0xff\n"),
    "little.ply": binary_ply("<"),
    "big.ply": binary_ply(">"),
    "plain.xyz": ROWS,
    "marked.xyz": "\ufeff" + ROWS.replace("\n", "\r\n"),
    "commas.xyz": "//X,Y,Z,Intensity\n3\n" + ROWS.replace(" ", ", "),
    "semicolons.xyz": "Küche, 2. Stock\n".encode("cp1252") + ROWS.replace(" ", ";").encode(),
    "quoted.xyz": '"X (m)","Y (m)","Z (m)","I"\n,,,\n"1.5","-2",0.25,10\n  \n3,4,5,20\n-6,.5,8,30',
    "reordered.xyz": "i z note y x\n10 0.25 a -2 1.5\n20 5 b 4 3\n30 8 c 0.5 -6\n",
    "centimetres.3d": "3 x 1\n200 25 150 10\n-400 500 300 20\n-50 800 -600 30\n",
}


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", GOOD)
def test_each_spelling_gives_the_same_scan(tmp_path, name):
    scan = read_scan(saved(tmp_path, name, GOOD[name]))
    assert np.allclose(scan.points, TABLE[:, :3])
    assert np.array_equal(scan.reflectance, TABLE[:, 3])
    assert scan.sensor_pose is None


def test_a_compressed_pcd_is_read_and_its_promise_checked(tmp_path):
    path, table = tmp_path / "packed.pcd", np.tile(TABLE, (100, 1))
    pypcd4.PointCloud.from_xyzi_points(table).save(path, pypcd4.Encoding.BINARY_COMPRESSED)
    assert np.array_equal(read_scan(path).points, table[:, :3])
    path.write_bytes(path.read_bytes().replace(b"POINTS 300", b"POINTS 40000000"))
    with pytest.raises(BilasError, match="promises 40,000,000 points"):
        read_scan(path)


def test_colour_columns_are_no_reflectance(tmp_path):
    assert read_scan(saved(tmp_path, "a.xyz", "1 2 3 255 0 0\n4 5 6 0 9 0\n")).reflectance is None


def test_a_viewpoint_is_the_sensors_pose_unless_it_only_turns_the_viewer(tmp_path):
    def pose(viewpoint):
        text = PCD.replace("0 0 0 1 0 0 0", viewpoint) + ROWS
        return read_scan(saved(tmp_path, "a.pcd", text)).sensor_pose

    assert np.allclose(pose("1e+02 -2 3 0.70711 0 0 0.70711"), make_pose((100, -2, 3), np.pi / 2))
    assert pose("0 0 0 0 1 0 0") is None


BAD = {
    "huge.pcd": (BINARY_PCD.replace(b"POINTS 3", b"POINTS 50000001"), "limit is 50,000,000"),
    "huge.ply": (PLY.replace("vertex 3", "vertex 60000000") + ROWS, "limit is 50,000,000"),
    "short.pcd": (BINARY_PCD[:-1], "cut short.*3 points"),
    "short_ascii.pcd": (PCD + ROWS[:24], "promises 3 points, but the file has 2"),
    "short.ply": (binary_ply("<")[:-1], "cut short.*3 points"),
    "short_ascii.ply": (PLY + ROWS[:24], "promises 3 points"),
    "vertex_deleted.ply": (MESH + ROWS[:24] + "3 0 1 2\n\n", "promises 4 rows, but it has 3"),
    "vertex_commented.ply": (MESH + "#" + ROWS + "3 0 1 2\n", "promises 4 rows, but it has 3"),
    "typo.ply": (PLY + "1 2 3 4\n1 2 l 4\n1 2 3 4\n", "line 10 .* '1 2 l 4'"),
    "bare.ply": (binary_ply("<").replace(b"property", b"comment"), "needs x, y and z"),
    "empty.pcd": ("", "not a PCD file"),
    "typeless.pcd": (PCD.replace("TYPE F F F F\n", "") + ROWS, "header is not valid.*TYPE"),
    "flat.pcd": (PCD.replace("x y z", "x y t") + ROWS, "needs the fields x, y and z"),
    "typo.xyz": ("title\n1 2 3\n\n4 5 six\n", "line 4 .* '4 5 six'"),
    "first_typo.xyz": ("x y z\nn/a 2 3\n4 5 6\n", "line 2 .* 'n/a 2 3'"),
    "decimal_commas.xyz": ("1,5;2,5;3,5\n", "line 1 .* points for decimals"),
    "spaced_decimal_commas.xyz": ("1,5 2,5 3,5\n", "line 1 .* points for decimals"),
    "prose.xyz": ("nothing to see", "x y z on each line"),
    "cloud.las": ("LASF", "The formats are PCD, PLY"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name):
    content, cause = BAD[name]
    with pytest.raises(BilasError, match=cause):
        read_scan(saved(tmp_path, name, content))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(GOOD)), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3))
def test_a_damaged_file_gives_points_or_our_error(tmp_path_factory, name, where, lost, noise):
    content = GOOD[name] if isinstance(GOOD[name], bytes) else GOOD[name].encode()
    cut = int(where * len(content))
    path = saved(
        tmp_path_factory.getbasetemp(), name, content[:cut] + noise + content[cut + lost :]
    )
    try:
        scan = read_scan(path)
    except BilasError:
        return
    assert scan.points.shape[1:] == (3,)


def test_a_folder_gives_its_scans_and_bags_in_natural_order(tmp_path):
    names = ["bag/a.db3", "bag/metadata.yaml", "s10.pcd", "s2.pcd", "._s2.pcd", "x.txt", "z/a.bag"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_inputs(tmp_path) == [tmp_path / n for n in ("bag", "s2.pcd", "s10.pcd", "z/a.bag")]


@pytest.fixture
def folder(tmp_path):
    label = Label("chair", Box(make_pose((2, 1, 0), 0.5), (0.5, 0.6, 1)), True, 0.25)
    scan = Scan(TABLE[:, :3], TABLE[:, 3])
    write_labelled(tmp_path, [LabelledScan(scan, (label,), -0.5, "laser", "a lidar")])
    return tmp_path


def test_a_labelled_folder_reads_back_and_is_never_overwritten(folder):
    ((name, labelled),) = read_labelled(folder)
    (label,) = labelled.labels
    assert (name, labelled.floor_z, labelled.sensor) == ("scan_0000.pcd", -0.5, "laser")
    assert np.array_equal(labelled.scan.reflectance, TABLE[:, 3])
    assert (label.class_name, label.difficult, label.visible) == ("chair", True, 0.25)
    assert np.allclose([*label.box.center, label.box.yaw], [2, 1, 0, 0.5])
    with pytest.raises(BilasError, match="not an empty folder"):
        write_labelled(folder, [labelled])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "format version 2"),
        ('"difficult": true', '"difficult": "false"', '"difficult" must be true or false'),
        ("[2.0, 1.0, 0.0]", "[2.0, NaN, 0.0]", '"center" must be three numbers'),
        ('"objects"', '"object"', 'scan_0000.pcd: "objects" is missing'),
        ('"sensor"', '"device": "other", "sensor"', '"device" is given twice'),
        ("]}\n", "]},\n", "not valid JSON.*line"),
        ("scan_0000", "gone", "gone.pcd: No such file"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(folder, old, new, cause):
    labels = folder / "labels.json"
    labels.write_text(labels.read_text().replace(old, new))
    with pytest.raises(BilasError, match=cause):
        list(read_labelled(folder))


def test_labels_may_be_saved_by_windows(folder):
    labels = folder / "labels.json"
    labels.write_text(json.dumps(json.loads(labels.read_text()), indent=1), encoding="utf-16")
    assert [len(labelled.labels) for _, labelled in read_labelled(folder)] == [1]
