"""A Dynamixel and a Maestro on pseudo-terminals, written from their manuals alone."""

import math
import os
import select
import struct
import threading
import time
import tty
from collections import deque

from bench_rig import Joint


class Emulator:
    """Serves `path`. Each function in `spoil` alters one answer; `shaft` moves by `clock`."""

    def __init__(self, path, shaft=None, clock=time.time):
        self.path, self.clock = path, clock
        self.shaft = shaft or Joint(lag=0.02, start=clock())
        self.lock = threading.Lock()
        self._reading = threading.Lock()
        self.spoil = deque()
        self.deaf = False
        self.received = []
        self._thread = None
        self._time = clock()

    def plug_in(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.path.symlink_to(os.ttyname(self._slave))
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._plugged, self._pending = True, b""
        self._thread.start()
        return self

    def unplug(self, *_):
        if self._thread:
            self._plugged = False
            self._thread.join()
            self.path.unlink()
            os.close(self._master)
            os.close(self._slave)
            self._thread = None

    __enter__, __exit__ = plug_in, unplug

    def advance(self):
        with self.lock:
            while self._time + 0.01 <= self.clock():
                self._time += 0.01
                self.step()
                self.shaft.read(self._time + 1e-4)

    def answer(self, request):
        self.received.append(request)
        self.advance()
        return self.reply(request)

    def catch_up(self):
        """Obey all that has been sent by now."""
        with self._reading:
            while self._thread and select.select([self._master], [], [], 0)[0]:
                self._obey(os.read(self._master, 4096))

    def _serve(self):
        while self._plugged:
            select.select([self._master], [], [], 0.02)
            self.catch_up()

    def _obey(self, sent):
        pending, answers = self._pending + sent, b""
        while pending and len(pending) >= (length := self.request_length(pending)):
            request, pending = pending[:length], pending[length:]
            answers += b"" if self.deaf else self.answer(request)
        self._pending = pending
        if answers:
            os.write(self._master, self.spoil.popleft()(answers) if self.spoil else answers)


def toward(value, goal, most):
    return value + max(-most, min(most, goal - value))


def crc16(data):
    crc = 0
    for byte in data:
        crc ^= byte << 8
        for _ in range(8):
            crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return struct.pack("<H", crc)


def status_packet(error=0, data=b""):
    body = b"\xff\xff\xfd\x00\x01" + struct.pack("<HBB", len(data) + 4, 0x55, error) + data
    return body + crc16(body)


class DynamixelEmulator(Emulator):
    """An XM430 with id 1, as it comes from the factory."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.table = bytearray(147)
        self.table[11] = 3
        self.writes = []  # address and value
        self.position_limits = 0, 4095
        self.turns = 0
        self._trajectory = self._ticks()

    def _ticks(self):
        return 2048 + self.shaft.angles[-1] / math.tau * 4096

    def value(self, address):
        return int.from_bytes(self.table[address : address + 4], "little")

    def step(self):
        if not self.table[64]:
            self._trajectory = self._ticks()
        else:
            per_10_ms = self.value(112) * 0.229 / 60 * 4096 / 100 or math.inf
            self._trajectory = toward(self._trajectory, self.value(116), per_10_ms)
        self.shaft.goal = (self._trajectory - 2048) / 4096 * math.tau

    def request_length(self, pending):
        return 7 + int.from_bytes(pending[5:7], "little")

    def reply(self, request):
        if request[:5] != b"\xff\xff\xfd\x00\x01":
            return b""
        alert = 0x80 if self.table[70] else 0
        if crc16(request[:-2]) != request[-2:]:
            return status_packet(alert | 3)
        instruction, data = request[7], request[10:-2]
        address = int.from_bytes(request[8:10], "little")
        if instruction == 1:
            return status_packet(alert, bytes([0x06, 0x04, 0x26]))
        if instruction == 2:
            self.table[132:136] = struct.pack("<i", round(self._ticks()) + 4096 * self.turns)
            return status_packet(alert, bytes(self.table[address : address + data[0]]))
        assert instruction == 3
        value = int.from_bytes(data, "little")
        if address == 116 and not self.position_limits[0] <= value <= self.position_limits[1]:
            return status_packet(alert | 6)
        self.writes.append((address, value))
        self.table[address : address + len(data)] = data
        return status_packet(alert)


class MaestroEmulator(Emulator):
    """A Micro Maestro whose channel 0 turns the shaft by a degree for 10 us."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.pulses, self.targets, self.speeds = [0] * 6, [0] * 6, [0] * 6
        self.pulse_limits = 4 * 800, 4 * 2200
        self.errors = 0

    def trip(self, errors):
        self.errors, self.pulses, self.targets = errors, [0] * 6, [0] * 6

    def step(self):
        self.pulses[0] = toward(self.pulses[0], self.targets[0], self.speeds[0] or 10**6)
        if self.pulses[0]:
            self.shaft.goal = math.radians((self.pulses[0] - 6000) / 40)

    def request_length(self, pending):
        return {0x84: 4, 0x87: 4, 0x90: 2}.get(pending[0], 1)

    def reply(self, request):
        command, *data = request
        if command == 0xA1:
            errors, self.errors = self.errors, 0
            return struct.pack("<H", errors)
        if command not in (0x84, 0x87, 0x90) or data[0] > 5 or max(data) > 127:
            self.trip(1 << 4)
        elif command == 0x90:
            return struct.pack("<H", self.pulses[data[0]])
        elif command == 0x87:
            self.speeds[data[0]] = data[1] | data[2] << 7
        else:
            target, (low, high) = data[1] | data[2] << 7, self.pulse_limits
            self.targets[data[0]] = target and max(low, min(high, target))
            self.pulses[data[0]] = self.pulses[data[0]] or self.targets[data[0]]
        return b""
