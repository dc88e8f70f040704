"""The `*_buffer` tests and the guards, on memory that is apart from the host's."""

import ctypes
from contextlib import contextmanager

import pytest
from support.engines import Altered, check, faults

from opval.checking.check import Checker
from opval.engines.common.device import addresses
from opval.registry import op_tests
from opval.results import Task

BUFFER_TESTS = [name for name in op_tests() if name.endswith("_buffer")]


class Memory:
    @contextmanager
    def allocate(self, size):
        storage = ctypes.create_string_buffer(size + 8)
        yield ctypes.addressof(storage)

    def upload(self, address, data):
        ctypes.memmove(address, bytes(data), data.nbytes)

    def download(self, address, data):
        data[:] = ctypes.string_at(address, data.nbytes)


class WholeWordsOnly(Memory):
    def upload(self, address, data):
        super().upload(address, data[: data.nbytes // 4 * 4])


class RoundsAddresses(Memory):
    def upload(self, address, data):
        super().upload(address & ~3, data)


class OneAllocation(Memory):
    storage = ctypes.create_string_buffer(2**21)

    @contextmanager
    def allocate(self, size):
        yield ctypes.addressof(self.storage)


def failing_tests(memory):
    engine = Altered()
    engine.memory = memory
    return [name for name in BUFFER_TESTS if Checker(engine).check(Task(name)).status != "passed"]


@pytest.mark.parametrize(
    ("memory", "failing"),
    [
        (Memory(), []),
        (WholeWordsOnly(), ["test_copy_buffer", "test_offset_buffer"]),
        (RoundsAddresses(), ["test_offset_buffer"]),
        (OneAllocation(), ["test_reuse_buffer"]),
    ],
)
def test_buffer_tests(memory, failing):
    assert failing_tests(memory) == failing


@pytest.mark.parametrize(("extra", "fault"), [(0, None), (4, "out_of_bounds"), (-4, "unwritten")])
def test_guards_and_poison_travel_to_the_device(extra, fault):
    def copy_on_device(real, buffers):
        with addresses(engine.memory, buffers) as at:
            ctypes.memmove(at["dst"], at["src"], buffers["dst"].bytes.size + extra)

    engine = Altered(copy_on_device)
    engine.memory = Memory()
    assert faults(check("eltwise shape=100 alg=linear", engine)).get("exact") == fault
