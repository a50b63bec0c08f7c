"""Both serial servos, through their real libraries, against emulators on pseudo-terminals."""

import math
import os
from contextlib import closing

import numpy as np
import pytest
from bench_rig import START, Bench, BoxLaser, Joint, error_95, is_whole
from emulators import DynamixelEmulator, MaestroEmulator, status_packet
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from bilas_ros.core.errors import BilasError
from bilas_ros.hardware.servo import Scale
from bilas_ros.hardware.settings import ScannerSettings

pytest.importorskip("dynamixel_sdk", reason="the servos extra is not installed")
from bilas_ros.hardware.dynamixel import Dynamixel
from bilas_ros.hardware.maestro import Maestro

KINDS = {"dynamixel": (Dynamixel, DynamixelEmulator), "maestro": (Maestro, MaestroEmulator)}
both = pytest.mark.parametrize("kind", KINDS)
h = bytes.fromhex


class SerialBench(Bench):
    """The packets are real, and the shaft moves by the wound clock."""

    def __init__(self, kind, port, stands_deg=0.0, **settings):
        servo, emulator = KINDS[kind]
        self.now = START
        self.shaft = Joint(math.radians(stands_deg), lag=0.05)
        self.device = emulator(port, self.shaft, lambda: self.now)
        if kind == "maestro":
            self.device.pulses[0] = self.device.targets[0] = round(6000 + 40 * stands_deg)
        settings = {"scanner": kind, "port": str(port), "slices": 100, **settings}
        super().__init__(servo(ScannerSettings(**settings)), BoxLaser(self.shaft), **settings)

    def tick(self):
        self.device.advance()
        super().tick()
        self.device.catch_up()  # or a command with no answer might arrive after the clock moved on


@pytest.fixture
def plug(tmp_path):
    benches = []

    def plug(kind, **settings):
        benches.append(SerialBench(kind, tmp_path / "tty", **settings))
        benches[-1].device.plug_in()
        return benches[-1]

    yield plug
    for bench in benches:
        bench.joint.close()
        bench.device.unplug()


READ_POSITION = h("FF FF FD 00 01 07 00 02 84 00 04 00 1D 15")
GOAL_512 = h("FF FF FD 00 01 09 00 03 74 00 00 02 00 00 CA 89")


def test_the_dynamixel_and_its_emulator_speak_the_manuals_packets(plug):
    bench = plug("dynamixel", stands_deg=(166 - 2048) * 360 / 4096, tilt_min_deg=-170)
    answer, servo = bench.device.answer, bench.joint
    assert answer(h("FF FF FD 00 01 03 00 01 19 4E")) == h("FFFFFD00 01 0700 55 00 060426 655D")
    assert answer(READ_POSITION) == h("FF FF FD 00 01 08 00 55 00 A6 00 00 00 8C C0")
    assert answer(GOAL_512) == status_packet()
    assert bench.device.value(116) == 512

    servo.open()
    bench.device.received.clear()
    assert servo.read(0)[0].angle == pytest.approx((166 - 2048) * math.tau / 4096)
    servo.command((512 - 2048) * math.tau / 4096)
    assert list(dict.fromkeys(bench.device.received))[:2] == [READ_POSITION, GOAL_512]


@pytest.mark.parametrize(("channel", "packet"), [(2, "84 02 70 2E"), (5, "87 05 0C 01")])
def test_the_maestro_and_its_emulator_speak_the_guides_packets(plug, channel, packet):
    bench = plug("maestro", maestro_channel=channel, max_speed_deg=350)
    bench.joint.open()
    assert bench.joint.read(0)[0].angle == 0
    assert h(packet) in bench.device.received
    assert (bench.device.targets[channel], bench.device.speeds[channel]) == (4 * 1500, 140)


@both
def test_a_session_sweeps_sharply_and_parks_with_the_torque_on(plug, kind):
    bench = plug(
        kind, stands_deg=68, maestro_lag=0.04
    )  # it fell beyond its limits while it was off
    for sweep in bench.run_sweeps(2):
        assert is_whole(sweep)
        assert error_95(sweep) < 0.02
    bench.scanner.shut_down()
    bench.run(3, until=lambda: bench.scanner.finished)
    bench.now += 0.5
    bench.device.advance()
    assert math.degrees(bench.shaft.angles[-1]) == pytest.approx(0, abs=0.2)
    assert np.degrees(np.abs(np.diff(bench.shaft.angles)).max()) / 0.01 < 92
    assert not bench.problems
    if kind == "dynamixel":
        assert {address for address, _ in bench.device.writes} == {64, 112, 116}  # RAM only
        assert (64, 0) not in bench.device.writes
        angles = [(ticks - 2048) * 360 / 4096 for at, ticks in bench.device.writes if at == 116]
    else:
        targets = [packet for packet in bench.device.received if packet[0] == 0x84]
        angles = [((low | high << 7) - 6000) / 40 for _, _, low, high in targets]
    assert -60 <= min(angles) < -59.9
    assert 59.9 < max(angles) <= 60


SPOILERS = {
    "lost": (lambda answer: b"", "does not answer"),
    "cut short": (lambda answer: answer[:-1], "garbled"),
    "flipped": (lambda answer: bytes(byte ^ 0x55 for byte in answer), "garbled"),
}


@both
@pytest.mark.parametrize("how", SPOILERS)
def test_one_bad_answer_is_asked_again_and_many_are_an_error(plug, kind, how):
    bench, (spoil, words) = plug(kind, stands_deg=20), SPOILERS[how]
    bench.joint.open()
    bench.device.spoil.append(spoil)
    assert math.degrees(bench.joint.read(0)[0].angle) == pytest.approx(20, abs=0.1)
    bench.device.spoil.extend([spoil] * 3)
    with pytest.raises(BilasError, match=words):
        bench.joint.read(0)


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("dynamixel", lambda answer: b"\xff\xff\x00\x17" + answer),
        ("dynamixel", lambda answer: status_packet()),
        ("maestro", lambda answer: b"\x17" + answer),
        ("maestro", lambda answer: b"\x00\x10\x00\x00"),
    ],
)
def test_garbage_that_looks_like_an_answer_never_becomes_an_angle(plug, kind, spoil):
    bench = plug(kind, stands_deg=20)
    bench.joint.open()
    bench.joint.read(0)
    bench.device.spoil.append(spoil)
    assert math.degrees(bench.joint.read(0)[0].angle) == pytest.approx(20, abs=0.1)


@both
def test_a_pulled_cable_is_reported_and_the_sweeps_resume(plug, kind):
    bench = plug(kind).run(1.5)
    bench.device.unplug()
    bench.run(3)
    assert bench.reported("Check the cable")
    assert "There is no serial port" in bench.scanner.problem
    bench.device.plug_in()
    assert is_whole(*bench.run_sweeps(1))
    assert (bench.scanner.problem, bench.scanner.dropped) == ("", 1)


@both
def test_a_port_without_permission_says_what_to_do(kind, monkeypatch):
    def refuse(path, *_):  # a file's mode would not stop root
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr(os, "open", refuse)
    servo = KINDS[kind][0](ScannerSettings(port="/no/such/tty"))
    with closing(servo), pytest.raises(BilasError, match="usermod -aG dialout"):
        servo.open()


def test_a_dynamixels_hardware_error_is_named(plug):
    bench = plug("dynamixel").run(1)
    bench.device.table[70], bench.device.table[64] = 0b100100, 0
    assert "overheating, overload" in bench.run(2).scanner.problem
    assert not bench.sweeps


def test_a_dynamixel_that_lost_power_for_a_moment_is_set_up_again(plug):
    bench = plug("dynamixel").run(1.5)
    bench.device.table[64] = bench.device.table[112] = 0
    assert is_whole(*bench.run_sweeps(1))
    assert bench.reported("has stalled")
    assert bench.device.value(112) == 66


@pytest.mark.parametrize(("address", "value"), [(11, 1), (10, 4)])
def test_a_dynamixel_in_another_mode_is_left_untouched(plug, address, value):
    bench = plug("dynamixel")
    bench.device.table[address] = value
    assert "Dynamixel Wizard" in bench.run(0.1).scanner.problem
    assert not bench.device.writes


def test_a_dynamixels_own_limits_and_whole_turns(plug):
    bench = plug("dynamixel", stands_deg=5)
    bench.device.position_limits, bench.device.turns = (1900, 2200), -1
    assert bench.run(1).reported("exceeds the limit")
    assert bench.device.writes[1] == (116, 2105)


def test_a_maestros_error_bits_are_named_and_it_is_woken_again(plug):
    bench = plug("maestro").run(1.5)
    with bench.device.lock:
        bench.device.trip(0b110000)
    assert is_whole(*bench.run_sweeps(1))
    assert bench.reported("serial protocol, serial time-out")


def test_a_maestro_with_the_factorys_pulse_limits_says_what_to_widen(plug):
    bench = plug("maestro")
    bench.device.pulse_limits = 4 * 992, 4 * 2000
    assert bench.run(2).reported("stops at 992 us")
    assert not bench.sweeps


@hypothesis_settings(derandomize=True, deadline=None)
@given(st.floats(-90, 40), st.floats(10.1, 50), st.floats(-80, 80), st.booleans(), st.floats(-3, 3))
def test_rounding_to_ticks_stays_within_the_limits(low, span, zero, reverse, angle):
    settings = ScannerSettings(
        tilt_min_deg=low, tilt_max_deg=low + span, servo_zero_deg=zero, servo_reversed=reverse
    )
    scale = Scale(settings, 2048, 4096 / 360, (0, 4095))
    sent = scale.angle(scale.units(angle))
    assert settings.limits[0] - 1e-8 <= sent <= settings.limits[1] + 1e-8
    assert sent == pytest.approx(np.clip(angle, *settings.limits), abs=math.tau / 4096)
    assert (scale.units(3) < scale.units(-3)) == reverse


@both
def test_a_sweep_beyond_the_servos_travel_is_refused(kind):
    with pytest.raises(BilasError, match="beyond the servo's travel"):
        KINDS[kind][0](ScannerSettings(servo_zero_deg=150))
