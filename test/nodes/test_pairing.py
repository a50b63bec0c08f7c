"""A scan's messages find each other, whatever their order and whichever scans were skipped."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bilas_ros.io.parts import MessageParts
from bilas_ros.io.recording import make_message
from bilas_ros.io.stamped import Header
from bilas_ros.nodes.pairing import UNPAIRED, Pairing

KINDS = {
    "depth": "sensor_msgs/msg/Image",
    "reflectance": "sensor_msgs/msg/Image",
    "view": "bilas_ros/msg/View",
    "foci": "bilas_ros/msg/FocusArray",
}


def message(topic, scan, stamped):
    header = MessageParts(make_message).header(Header(scan * stamped, "sensor"))
    repeat = {"repeat": 0 if stamped else scan} if topic in ("view", "foci") else {}
    made = make_message(KINDS[topic], header=header, **repeat)
    made.scan = scan
    return made


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(0, 11), min_size=1), st.booleans(), st.randoms(use_true_random=False))
def test_foci_meet_their_own_view_and_no_other(attended, stamped, rng):
    queues = {topic: list(range(12)) for topic in KINDS} | {"foci": sorted(attended)}
    pairing, paired = Pairing(KINDS), []
    while waiting := [topic for topic, scans in queues.items() if scans]:
        topic = rng.choice(waiting)
        if parts := pairing.add(topic, message(topic, queues[topic].pop(0), stamped)):
            paired.append([parts[name].scan for name in KINDS])
    assert paired == [[scan] * len(KINDS) for scan in sorted(attended)]


def test_scans_whose_foci_never_come_are_given_up():
    pairing = Pairing(KINDS)
    for scan in range(UNPAIRED + 5):
        for topic in ("depth", "reflectance", "view"):
            assert pairing.add(topic, message(topic, scan, stamped=True)) is None
    assert pairing.settle() == 5
    assert pairing.add("foci", message("foci", UNPAIRED + 4, stamped=True))
    assert pairing.settle() == UNPAIRED - 1
