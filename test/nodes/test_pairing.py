"""A scan's messages find each other, whatever their order and whichever of them are lost."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bilas_ros.core.view import FloorSource, Projection, View
from bilas_ros.io.messages import Messages, reflectance_image
from bilas_ros.io.recording import make_message
from bilas_ros.io.stamped import Header
from bilas_ros.nodes.pairing import UNPAIRED, Pairing

TOPICS = ("depth", "reflectance", "view", "foci")
SCANS = range(8)


def messages_of(scan, stamped=True, reflective=True):
    header = Header(scan + 1, "sensor") if stamped else Header(0, "sensor", repeat=scan)
    depth, build = np.full((2, 2), scan, np.float32), Messages(make_message)
    grey = depth.astype(np.uint8) if reflective else None
    view = View(depth, grey, Projection(2, 2, 0, 0, 1, 1), np.eye(4), None, FloorSource.NONE)
    images = build.image(header, depth), build.image(header, reflectance_image(view))
    made = *images, build.view(header, view), build.foci(header, ())
    return dict(zip(TOPICS, made, strict=True))


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sets(st.tuples(st.sampled_from(TOPICS), st.sampled_from(SCANS)), max_size=8),
    st.booleans(),
    st.booleans(),
    st.randoms(use_true_random=False),
)
def test_every_whole_scan_is_paired_and_none_is_mixed(lost, stamped, reflective, rng):
    scans = [messages_of(scan, stamped, reflective) for scan in SCANS]
    queues = {topic: [s for s in SCANS if (topic, s) not in lost] for topic in TOPICS}
    pairing, paired = Pairing(TOPICS), set()
    while waiting := [topic for topic in TOPICS if queues[topic]]:
        topic = rng.choice(waiting)
        if parts := pairing.add(topic, scans[queues[topic].pop(0)][topic]):
            depth, grey, view, foci = parts
            scan = int(depth.data.view(np.float32)[0])
            assert view is scans[scan]["view"] and foci is scans[scan]["foci"]
            assert np.array_equal(grey.data, scans[scan]["reflectance"].data)
            paired.add(scan)
    assert paired >= set(SCANS) - {scan for _, scan in lost}


def test_scans_whose_foci_never_come_are_given_up():
    pairing = Pairing(TOPICS)
    for scan in map(messages_of, range(UNPAIRED + 5)):
        assert not any(pairing.add(topic, scan[topic]) for topic in TOPICS[:3])
    assert pairing.dropped == 5
    assert pairing.add("foci", scan["foci"])
    assert pairing.dropped == UNPAIRED + 4
