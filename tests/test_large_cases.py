"""Large cases are cut into pieces for threads and for memory, which must change no verdict."""

import threading
import tracemalloc
from collections import deque
from contextvars import copy_context

import numpy as np
import pytest
from support.command import opval
from support.engines import Altered, check, faults

from opval.numerics.arithmetic import IEEE
from opval.numerics.blocks import PIECE_ELEMENTS
from opval.numerics.draw import Draw
from opval.numerics.formats import F32
from opval.numerics.threads import free_cores, in_order
from opval.ops.common.case import parse_case
from opval.planning.resources import WORKER_BYTES, skipped, usable_cores
from opval.planning.selection import Selection
from opval.reference.common.ball import Ball, long_sum
from opval.reference.common.product_sums import multiply
from opval.reference.common.quantities import per_element
from opval.reference.common.trial import Trial, draw_inputs
from opval.registry import references
from opval.results import Fill


def on_cores(count, work, *arguments):
    context = copy_context()
    context.run(free_cores.set, lambda: count)
    return context.run(work, *arguments)


def answers(text, fill):
    case = parse_case(text)
    trial, reference = Trial(case, fill, 0, IEEE), references[case.driver]
    with np.errstate(all="ignore"):
        inputs = draw_inputs(reference, trial)
        blocks = [
            (role, index, interval.low.tobytes(), interval.high.tobytes())
            for role, index, interval in reference.expect(trial, inputs)
        ]
    return [values.tobytes() for values in inputs.values()], blocks


@pytest.mark.filterwarnings("error")  # threads must keep NumPy's error state
@pytest.mark.parametrize(
    "text",
    [
        "eltwise shape=1031x1033 alg=log dtype=bf16",
        "lnorm shape=1031x1033 flags=CH dir=bwd",
        "bnorm shape=4x257x1033 flags=CH dir=fwd_train",
        "reduction shape=1031x1033:1x1 alg=sum",
        "reduction shape=1031x1033:1x1 alg=max",
        "matmul shape=3001x2900:2900x3 dtype=u8:s8:s8",
        "conv shape=9x16x182x182:2x16x3x3 dir=bwd_weights",
    ],
)
def test_answers_do_not_depend_on_the_number_of_cores(text):
    assert on_cores(3, answers, text, Fill.EDGE) == on_cores(1, answers, text, Fill.EDGE)


@pytest.mark.parametrize("place", [0, PIECE_ELEMENTS, -1])
def test_one_wrong_element_is_found_on_threads(place):
    def spoil(real, inputs):
        dst = real(inputs)
        dst.flat[place] = -12345
        return dst

    text = "eltwise shape=1031x1033 alg=abs layout=ba"
    result = on_cores(3, check, text, Altered(compute=spoil))
    assert faults(result) == dict.fromkeys(Fill, "mismatch")
    assert all(failure.reason.startswith("1 of ") for failure in result.failures)


def test_work_runs_on_threads_in_order_and_raises():
    def work(item):
        return 1 / (20 - item), threading.get_ident()

    results = on_cores(3, lambda: list(in_order(work, range(20))))
    assert [value for value, _ in results] == [1 / (20 - item) for item in range(20)]
    assert threading.get_ident() not in {thread for _, thread in results}
    with pytest.raises(ZeroDivisionError):
        on_cores(3, lambda: list(in_order(work, range(40))))


def test_the_pieces_of_a_tensor_differ():
    pieces = Draw("key", (8, PIECE_ELEMENTS // 4), F32).reals()
    assert len({piece.tobytes() for piece in pieces}) == len(pieces)


def test_a_shared_tensor_is_not_changed_by_an_earlier_case():
    before = answers("eltwise shape=7x9 alg=abs", Fill.RANDOM)
    answers("eltwise shape=7x9 alg=sqrt", Fill.RANDOM)  # which makes its src positive
    assert answers("eltwise shape=7x9 alg=abs", Fill.RANDOM) == before
    assert np.frombuffer(before[0][0], np.float32).min() < 0


def test_a_sum_in_parts_has_the_bound_of_the_whole():
    terms = np.random.default_rng(0).random((700, 3, 1001))
    index = slice(0, 700), slice(1, 3), slice(0, 1001)
    whole = Ball(terms[index]).rounded().sum((0, 2))
    parts = long_sum(lambda part: Ball(terms[part]).rounded(), index, (0, 2))
    np.testing.assert_allclose([parts.mid, parts.radius], [whole.mid, whole.radius], rtol=1e-12)


@pytest.mark.parametrize(
    "shapes", ["769x1537:1537x770", "3x1x1x769:1x2x769x1", "2x900x1:1x1x800", "90000x2:2x3"]
)
def test_tiles_give_the_whole_product(shapes):
    case = parse_case(f"matmul shape={shapes}")
    first, second = (np.random.default_rng(0).integers(-9, 9, shape) * 1.0 for shape in case.shape)
    assert (
        multiply(Trial(case, Fill.RANDOM, 0, IEEE), first, second).values == first @ second
    ).all()


@pytest.mark.parametrize(("flags", "cores"), [([], min(usable_cores(), 255)), (["--jobs=1"], 1)])
def test_a_lone_worker_may_use_the_cores_of_the_run(tmp_path, flags, cores):
    (plugin := tmp_path / "cores.py").write_text(
        "import time, opval\n"
        "from opval.numerics.threads import free_cores\n"
        "@opval.behaviour_test\n"
        "def test_cores(engine):\n"
        "    while not free_cores.get()():\n"
        "        time.sleep(0.01)\n"
        f"    assert free_cores.get()() == {cores}\n"
    )
    assert opval(f"--plugin={plugin}", "--test=test_cores", "--timeout=30", *flags).code == 0


@pytest.mark.parametrize("groups", ["32x1", "1x5", "8x35"])
@pytest.mark.parametrize(
    "index", [np.s_[1:2, 7:50, 3:9], np.s_[:, 60:999, :], np.s_[0:1, 0:1, 34:35]]
)
def test_grouped_scales_of_a_block_are_those_of_the_whole(groups, index):
    case = parse_case(f"reorder shape=2x64x35 scales=src:full:{groups}")
    scales = np.arange(case.tensors["src_scale"].size).reshape(case.tensors["src_scale"].shape)
    whole = np.kron(scales, np.ones((1, *map(int, groups.split("x"))), int))
    block = per_element(case, {"src_scale": scales}, "src_scale", index)
    assert (np.broadcast_to(block, whole[index].shape) == whole[index]).all()


@pytest.mark.parametrize(
    "text",
    [
        "softmax shape=1x1100003",
        "softmax shape=1100003x1 axis=0 alg=logsoftmax dir=bwd_data",
        "lnorm shape=1x1100003 flags=CH dir=fwd_train",
        "lnorm shape=70001x17 flags=CH dir=bwd",
        "bnorm shape=3x1x400009 flags=CH dir=bwd",
        "gnorm shape=1x4x550001 groups=2 flags=CH",
        "pool shape=1x1x1201x499 alg=avg_np kernel=3 stride=2 pad=1 dilation=2x1",
        "pool shape=1x1x1201x499 alg=max kernel=3 stride=2 pad=1 dir=bwd_data",
        "pool shape=1x1x1201x499 alg=avg_p kernel=2 stride=5 pad=1 dir=bwd_data",
        "resampling shape=1x1x301x200:1x1x700x311 alg=linear",
        "eltwise shape=140001 alg=gelu_erf dtype=bf16",
        "eltwise shape=1100003 alg=relu dtype=s8",
    ],
)
def test_long_lines_and_large_planes_are_judged_in_parts(text):
    result = check(f"{text} fill=random")
    assert not (result.failures or result.skip_reason)


@pytest.mark.parametrize(
    "text",
    [
        "softmax shape=1x4194304",
        "lnorm shape=1x4194304",
        "pool shape=1x1x2048x2048 alg=avg_p kernel=2",
    ],
)
def test_a_reference_holds_little_of_a_long_line_at_once(text):
    case = parse_case(text)
    trial, reference = Trial(case, Fill.RANDOM, 0, IEEE), references[case.driver]
    inputs = draw_inputs(reference, trial)
    tracemalloc.start()
    try:
        deque(reference.expect(trial, inputs), maxlen=0)
        assert tracemalloc.get_traced_memory()[1] < 3 * inputs["src"].nbytes
    finally:
        tracemalloc.stop()


def test_each_huge_case_passes_2_to_the_31_and_fits_in_12_gb():
    (group,) = Selection(tests=[], batches=["huge"]).groups()
    for task in group.tasks:
        assert max(tensor.layout.span for tensor in parse_case(task.text).tensors.values()) > 2**31
        assert not skipped(task, 12 * 2**30 * 3 // 4 - WORKER_BYTES)


@pytest.mark.parametrize("rows", [3, 3000])
@pytest.mark.parametrize("byte", [0, 255])
def test_a_write_into_a_gap_is_found_in_a_buffer_of_any_size(rows, byte):
    def run(real, buffers):
        real(buffers)
        buffers["dst"].bytes[32] = byte

    failure = check(f"eltwise shape={rows}x8 alg=abs layout=ab:ab+1", Altered(run)).failure
    assert failure.fault == "out_of_bounds" and "in a gap of dst" in failure.reason
