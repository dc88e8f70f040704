"""A case proves something only if its outputs are constrained and differ from each other."""

import numpy as np
import pytest
from support.engines import Altered, check, faults

from opval.checking.check import reference_of
from opval.judge.exact import Exact
from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic
from opval.numerics.rounding import round_to
from opval.ops.common.case import Access, parse_case
from opval.planning.selection import Selection
from opval.reference.common.trial import Trial, draw_inputs
from opval.registry import references
from opval.results import Fill

SHIPPED = [g for g in Selection(batches=["all"]).groups() if not g.needs_device]


def inputs_of(text, fill, seed=0, arithmetic=IEEE):
    case = parse_case(text)
    return draw_inputs(references[case.driver], Trial(case, fill, seed, arithmetic))


def allowed(case, fill):
    """For each output, the least and the greatest value that would pass."""
    trial, reference = Trial(case, fill, 0, IEEE), reference_of(case)
    outputs = {role: t for role, t in case.tensors.items() if Access.WRITE in t.access and t.size}
    bounds = {role: np.empty((2, *tensor.shape)) for role, tensor in outputs.items()}
    with np.errstate(all="ignore"):
        for role, index, interval in reference.expect(trial, draw_inputs(reference, trial)):
            if isinstance(interval, Exact):
                is_free = False if interval.free is None else interval.free
                choices = np.array([interval.values, *interval.others]).astype(float)
                bounds[role][0][index] = np.where(is_free, -np.inf, choices.min(axis=0))
                bounds[role][1][index] = np.where(is_free, np.inf, choices.max(axis=0))
                continue
            for side, end in enumerate([interval.low, interval.high]):
                bounds[role][side][index] = round_to(end, outputs[role].format)
    return bounds.values()


@pytest.mark.parametrize("group", SHIPPED, ids=lambda group: group.name)
def test_shipped_cases_prove_something(group):
    weak = []
    for task in group.tasks:
        for fill in Fill if task.driver else ():
            for low, high in allowed(parse_case(task.text), fill):
                with np.errstate(invalid="ignore"):
                    is_tight = (low == high) | (high - low <= np.maximum(abs(low) / 50, 1))
                # A constant passes wherever it lies between the bounds.
                constant = np.sort(low, axis=None)[low.size // 2]
                is_alike = (low <= constant) & (constant <= high)
                is_constant = np.count_nonzero(~is_alike) < min(low.size / 50, 16)
                if low.size >= 16 and (is_tight.mean() < 0.5 or is_constant):
                    weak.append((task.text, str(fill), is_tight.mean(), is_alike.mean()))
    assert not weak, "\n".join(map(str, weak))


@pytest.mark.parametrize("dtype", ["f32", "bf16", "f16", "u8:s8:s32", "s8"])
def test_the_exact_fill_of_a_product_allows_one_value(dtype):
    case = parse_case(f"matmul shape=9x5000:5000x9 dtype={dtype} bias=f32 scales=src+wei:per_oc")
    ((low, high),) = allowed(case, Fill.EXACT)
    assert (low == high).all()


@pytest.mark.parametrize("dtype", ["u8", "u8:u8:s8", "u8:u4:u4"])
def test_the_exact_fill_of_unsigned_factors_does_not_saturate(dtype):
    case = parse_case(f"matmul shape=16x300:300x16 dtype={dtype}")
    ((low, _),) = allowed(case, Fill.EXACT)
    assert ((low > 0) & (low < case.result_format.max)).mean() > 2 / 3


@pytest.mark.parametrize("fill", Fill)
def test_data_depends_on_the_seed_and_not_on_layout_or_threads(fill):
    def data(text, seed=0):
        return [values.tobytes() for values in inputs_of(text, fill, seed).values()]

    case = "matmul shape=9x33:33x17 bias=f32"
    assert data(case) == data(f"{case} layout=ba+3 threads=2")
    assert all(a != b for a, b in zip(data(case), data(case, seed=1), strict=True))


@pytest.mark.parametrize("fill", [Fill.RANDOM, Fill.EDGE])
def test_integers_cover_the_declared_safe_range_and_no_more(fill):
    safe = Arithmetic(weight_limit=64, weight_step=2)
    inputs = inputs_of("conv shape=2x64x9:32x64x3 dtype=s8:s8:s32", fill, arithmetic=safe)
    assert (inputs["wei"].min(), inputs["wei"].max()) == (-64, 64)
    assert not (inputs["wei"] % 2).any()
    assert (inputs["src"].min(), inputs["src"].max()) == (-128, 127)


@pytest.mark.parametrize(("error", "is_checked"), [(0.01, True), (0.4, False)])
def test_a_bound_that_takes_plainly_wrong_answers_gives_a_skip(error, is_checked):
    engine = Altered(arithmetic=Arithmetic(accuracy=frozendict(exp=Accuracy(relative=error))))
    result = check("eltwise shape=9x33 alg=exp fill=exact", engine)
    assert not result.failures
    assert ("bound of dst is too wide" not in (result.skip_reason or "")) == is_checked


def test_an_output_that_may_be_anything_gives_a_skip():
    assert "too wide" in check("pool shape=1x3x1 kernel=1 pad=1 stride=2 alg=max").skip_reason


def test_a_wide_bound_hides_no_failure():
    wide = Arithmetic(accuracy=frozendict(exp=Accuracy(relative=0.4)))
    result = check("eltwise shape=9x33 alg=exp", Altered(None, lambda real, x: -real(x), wide))
    assert result.failures
    assert not result.skip_reason


@pytest.mark.parametrize("error", [-0.02, 0.02])
def test_a_sum_of_millions_of_one_sign_is_held_to_a_percent(error):
    text = "reduction shape=4194304:1 alg=norm_lp_sum p=1"
    result = check(text, Altered(compute=lambda real, inputs: real(inputs) * (1 + error)))
    assert {"exact", "random"} <= faults(result).keys()
