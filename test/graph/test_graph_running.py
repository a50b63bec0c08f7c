"""Running for days: parameters, diagnostics, QoS, overload, and nodes that die."""

import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from bilas_ros.msg import FocusArray, View
from diagnostic_msgs.msg import DiagnosticStatus
from drivers import LAYOUTS, PLAIN, assert_same_places, centres, same_places
from harness import Graph
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2

from bilas_ros.core.geometry import make_pose
from bilas_ros.io.files import read_scan
from bilas_ros.io.stamped import read_header
from bilas_ros.pipeline import Recognizer

STAGES = ("render", "attention", "classifier")


def test_a_threshold_can_be_changed_while_running(graph, driver, office, chairs):
    assert graph.set("classifier", min_score=1).successful
    assert all(d.results[0].hypothesis.score == 1 for d in driver.send(office).detections)
    assert graph.set("classifier", min_score=0.5).successful
    assert graph.set("render", max_range=1).successful
    assert not driver.send(office).detections
    assert graph.set("render", max_range=30).successful
    assert_same_places(centres(driver.send(office)), chairs)


@pytest.mark.parametrize(
    ("node", "change", "reason"),
    [
        ("classifier", {"min_score": 1.5}, "out of range"),
        ("classifier", {"min_score": 2}, "from 0 to 1"),
        ("classifier", {"min_score": float("nan")}, "out of range"),
        ("classifier", {"min_score": "high"}, "must be a number"),
        ("classifier", {"method": "paper"}, "read-only"),
        ("render", {"min_range": 50.0}, "less than max_range"),
        ("render", {"axes": "sideways"}, "one of auto, body, optical"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason(
    graph, driver, office, chairs, node, change, reason
):
    result = graph.set(node, **change)
    assert not result.successful
    assert reason in result.reason
    assert_same_places(centres(driver.send(office)), chairs)


def test_durations_go_on_while_sim_time_stands_still(graph, driver, office):
    assert graph.set("render", use_sim_time=True).successful
    assert driver.send(office).detections
    assert float(graph.fresh_status("render")["latency_ms"]) > 0
    assert graph.set("render", use_sim_time=False).successful


def test_diagnostics_tell_how_far_the_search_got_by_its_deadline(graph, driver, office):
    assert graph.set("classifier", deadline_ms=0.001).successful
    for _ in range(2):  # a rate needs two
        driver.send(office)
    assert graph.set("classifier", deadline_ms=0).successful
    status = graph.fresh_status("classifier")
    assert int(status["foci_searched"]) < int(status["foci"])
    for name in STAGES:
        status = graph.fresh_status(name)
        assert float(status["rate_hz"]) > 0 and float(status["latency_ms"]) > 0
        assert status["dropped"] == status["errors"] == "0"


def test_the_newest_scan_wins_when_the_graph_is_behind(graph, driver, office, chairs):
    clouds = [PLAIN.cloud(graph.header(), office) for _ in range(12)]
    answered = len(driver.results)
    graph.processes["render"].send_signal(signal.SIGSTOP)
    for cloud in clouds:
        driver.publisher.publish(cloud)
    graph.processes["render"].send_signal(signal.SIGCONT)
    newest = graph.received("detections_3d", read_header(clouds[-1]).stamp)
    assert_same_places(centres(newest), chairs)
    answered = len(driver.results) - answered
    assert answered < len(clouds)
    assert sum(int(graph.fresh_status(name)["dropped"]) for name in STAGES) > 0


def test_scans_that_share_a_stamp_stay_in_step(graph, driver, office, chairs):
    header = graph.header()
    foci, views = driver.listen(FocusArray, "foci"), driver.listen(View, "view")

    def send_turned(yaw, heard):
        """Also mirrors a turn to the right: a turn alone leaves the images as they are."""
        turn = make_pose(yaw=yaw)[:3, :3] * (1, -1 if yaw < 0 else 1, 1)
        count, turned = len(heard), replace(office, points=office.points @ turn.T)
        driver.publisher.publish(PLAIN.cloud(header, turned))
        graph.wait(lambda: len(heard) > count)
        return chairs @ turn.T

    def answers_until(places):
        """The results that come before the one with these places."""
        graph.wait(
            lambda: driver.results and same_places(centres(driver.results[-1]), places, 0.25)
        )
        earlier = driver.results[:-1]
        driver.results.clear()
        return earlier

    driver.results.clear()
    graph.processes["classifier"].send_signal(signal.SIGSTOP)
    left, right = [send_turned(yaw, foci) for yaw in (0.6, -0.6)]
    graph.processes["classifier"].send_signal(signal.SIGCONT)
    [first] = answers_until(right)
    assert_same_places(centres(first), left, within=0.25)

    graph.processes["attention"].send_signal(signal.SIGSTOP)
    *_, last = [send_turned(yaw, views) for yaw in (0, 0, 0, 0, -0.6)]
    graph.fresh_status("classifier")
    graph.processes["attention"].send_signal(signal.SIGCONT)
    # It drops all but the last, unless it wakes before the whole backlog has arrived.
    for result in answers_until(last):
        assert_same_places(centres(result), chairs, within=0.25)


@pytest.mark.parametrize("name", STAGES)
def test_a_killed_node_takes_up_its_work_and_never_mixes_scans(graph, driver, office, chairs, name):
    turns, answered = {}, len(driver.results)

    def publish_the_room_turned_anew():
        header = graph.header()
        turn = turns[header.stamp] = make_pose(yaw=0.6 * (len(turns) % 3 - 1))[:3, :3]
        driver.publisher.publish(
            PLAIN.cloud(header, replace(office, points=office.points @ turn.T))
        )

    graph.stop(name, signal.SIGKILL)
    publish_the_room_turned_anew()
    graph.start(name)
    graph.wait(
        lambda: publish_the_room_turned_anew() or len(driver.results) > answered + 3, period=0.2
    )
    driver.send(office)
    for result in driver.results[answered:-1]:
        expected = chairs @ turns[read_header(result).stamp].T
        assert_same_places(centres(result), expected, within=0.25)


def test_a_best_effort_sensor_is_received_with_no_setting(graph, driver, office, chairs):
    def reliability():
        readers = graph.node.get_subscriptions_info_by_topic("/cloud")
        return readers and readers[-1].qos_profile.reliability

    assert reliability() == ReliabilityPolicy.RELIABLE
    reliable = driver.publisher
    driver.publisher = graph.publisher(PointCloud2, "/cloud", qos_profile_sensor_data)
    graph.node.destroy_publisher(reliable)
    assert_same_places(centres(driver.send(office, LAYOUTS["ouster"])), chairs)


def test_so_is_a_real_scan(graph, driver, shared):
    scan = read_scan(shared / "scans/rsm1_lab_c.pcd")
    assert_same_places(centres(driver.send(scan)), centres(Recognizer().recognize(scan).detections))


def test_silence_of_a_best_effort_sensor_brings_the_line_to_export(graph, driver):
    graph.wait(lambda: "stale" in graph.status("attention")["message"])
    assert graph.status("attention")["level"] == DiagnosticStatus.WARN
    graph.wait(lambda: "export FASTRTPS_DEFAULT_PROFILES_FILE=" in graph.log("render"))


def test_so_do_clouds_that_are_lost_for_want_of_the_profile(graph, driver):
    lossy_driver = """if True:
        import array, itertools, time, rclpy, rclpy.qos, sensor_msgs.msg as m
        rclpy.init()
        node = rclpy.create_node("driver")
        out = node.create_publisher(m.PointCloud2, "/cloud", rclpy.qos.qos_profile_sensor_data)
        for size in itertools.islice(itertools.cycle([0, 20_000_000]), 600):
            out.publish(m.PointCloud2(data=array.array("B", bytes(size))))
            time.sleep(0.1)
    """
    graph.run("driver", [sys.executable, "-c", lossy_driver])
    graph.wait(lambda: "being lost" in graph.log("render"))
    graph.stop("driver", signal.SIGKILL)
    assert "export FASTRTPS" in graph.log("render").partition("being lost")[2]


def test_a_bad_topic_name_is_refused_in_a_line():
    with Graph(only=["scanner"], scanner="joint", scan_topic="1bad") as graph:
        assert graph.processes.pop("scanner").wait(60) == 2
        assert "1bad" in graph.log()


def test_a_wrong_topic_gets_a_list_of_candidates():
    with Graph(only=["render"], cloud_topic="/scan", max_range=8) as graph:
        graph.node.create_publisher(PointCloud2, "/ouster/points", 1)
        graph.node.create_publisher(LaserScan, "/scan", 1)
        graph.wait(lambda: "one of: /ouster/points" in graph.log())
        assert "it is a sensor_msgs/msg/LaserScan" in graph.log()
        assert graph.stop("render", signal.SIGTERM) == 0


def test_ctrl_c_ends_a_node_whichever_of_its_threads_the_kernel_gives_it_to():
    with Graph(only=["map"], map=True) as graph:
        graph.wait(lambda: graph.status("map"), "its start")
        process = graph.processes["map"]
        threads = {int(task.name) for task in Path(f"/proc/{process.pid}/task").iterdir()}
        os.kill(max(threads - {process.pid}), signal.SIGINT)  # Linux prefers the thread named
        assert process.wait(20) == 0
