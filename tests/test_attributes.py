"""Dropout, select, dw, sparse factors, compensation, dynamic scales and other rarer parameters."""

import numpy as np
import pytest
from support.command import case_flags, opval_with_records
from support.engines import Altered, check, faults

from opval.engines.common.parameters import unread
from opval.engines.common.protocol import EngineOptions
from opval.engines.cpu import CpuEngine
from opval.errors import BadInput
from opval.numerics.formats import FORMATS
from opval.numerics.philox import is_kept, philox
from opval.numerics.rounding import round_to_multiple, spacing
from opval.ops.common.case import parse_case
from opval.planning.selection import Selection

DW = "conv shape=2x16x9x8:32x16x1x1 layout=any bias=f32"
INT8_DW = f"{DW} dtype=u8:s8:u8 scales=wei:per_oc+dst:common:0.5 dw=k3s1p1:s8 dw_scales=wei:per_oc"
CASES = [
    "matmul shape=9x33:33x19 bias=f32 dropout=0.25:99999999999:5 dropout_mask=true post_ops=tanh",
    "eltwise shape=3x17x5 alg=exp dir=fwd_train dropout=0.5:1:2 dropout_on_host=true",
    "softmax shape=7x33 dir=fwd_train dropout=0.3:4:5 dropout_mask=true",
    "binary shape=2x17x5:1x17x1 alg=select dtype=f32:s8:f32",
    "matmul shape=9x33:33x19 post_ops=select:f32:per_oc+relu",
    "ip shape=9x33:19x33 dtype=u8:s8:u8 layout=any post_ops=sum:1:0:s8",
    "ip shape=9x33:19x33 dtype=u8:s8:f32 layout=any post_ops=sum:0.5:1:s32",
    f"{DW} dw=k3s2p1 post_ops=relu dw_post_ops=tanh+add:f32:per_oc",
    INT8_DW,
    "matmul shape=9x300:300x19 sparse=src:csr",
    "matmul shape=9x300:300x19 sparse=wei:coo:0.5",
    "reorder shape=19x21x3 dtype=f32:s8 layout=abx:ABx4b16a4b s8s8_comp=1 zp_comp=1",
    "reorder shape=2x6x3x3 dtype=s4:f32 layout=bax",
    "zeropad shape=3x17x5 layout=aBx8b",
    "pool shape=1x3x2 kernel=1 pad_end=-1",
    "pool shape=2x17x9 kernel=3 dir=bwd_data relaxed=true",
    "matmul shape=9x33:33x19 deterministic=true",
    "conv shape=2x16x9:16x16x3 layout=any prefer_ymm=true",
    "matmul shape=9x64:64x64 dtype=f32:f32:f8_e4m3 dynamic_scale=mx",
    "matmul shape=9x64:64x64 dtype=f32:f32:f8_e4m3 dynamic_scale=fp",
    "matmul shape=33x40:40x67 dtype=f32:f32:f16 stochastic=0",
    "matmul shape=33x40:40x67 bias=f32 dtype=f32:f32:f8_e4m3 post_ops=tanh stochastic=4294967295",
]


@pytest.mark.parametrize("text", CASES)
def test_the_cpu_engine_passes(text):
    assert check(text).status == "passed"


def test_onednn_passes(libdnnl):
    run = opval_with_records("--engine=onednn", f"--library={libdnnl}", *case_flags(*CASES))
    assert run.code == 0, run.out
    skipped = [record["case"] for record in run.cases if record["status"] == "skipped"]
    declined = {"3.12": [], "3.13": [text for text in CASES if "dtype=s4" in text]}
    if (release := run.records[0]["version"][:4]) in declined:
        assert skipped == declined[release]


class Computing(CpuEngine):
    """Runs another case than it is asked to, or changes the results."""

    def __init__(self, old="", new="", change=lambda results: {}):
        super().__init__(EngineOptions())
        self._old, self._new, self._change = old, new, change

    def compute(self, case, inputs):
        results = super().compute(parse_case(str(case).replace(self._old, self._new)), inputs)
        return results | self._change(results)


def rolling(role):
    return Computing(change=lambda results: {role: np.roll(results[role], 1)})


@pytest.mark.parametrize(
    ("text", "engine"),
    [
        (CASES[0], Computing("0.25:99999999999", "0.25:1215752191")),  # half of the seed
        (CASES[0], rolling("dropout_mask")),
        (CASES[2], Computing(":4:5", ":4")),
        (CASES[3], Altered(compute=lambda real, it: real(it | {"cond": it["cond"] > 0}))),
        (CASES[4], Computing("select:f32:per_oc+relu", "max:f32:per_oc+relu")),
        (CASES[5], Computing("sum:1:0:s8", "sum")),
        (CASES[7], Computing("k3s2p1", "k3s2p0")),
        (CASES[7], Altered(compute=lambda real, it: real(it | {"dw_bias": it["bias"]}))),
        (INT8_DW, Altered(compute=lambda real, it: real(it | {"dw_wei": it["dw_wei"].mT}))),
        (CASES[11], rolling("zp_comp")),
        (CASES[18], rolling("group_scale")),
        (CASES[19], rolling("dst")),
        (CASES[13], Altered(run=lambda real, buffers: None)),
    ],
)
def test_a_mistake_fails(text, engine):
    assert faults(check(text, engine))["random"] == "mismatch"


@pytest.mark.parametrize("kind", ["bf16", "f16", "f8_e4m3", "f8_e5m2", "f4_e2m1"])
@pytest.mark.parametrize("problem", ["matmul shape=33x40:40x67", "conv shape=2x5x9x9:19x5x3x3"])
def test_stochastic_rounding_is_told_from_other_ways(problem, kind):
    text, format = f"{problem} dtype=f32:f32:{kind} stochastic=7", FORMATS[kind]

    def failure(change):
        exact = Computing(
            f"dtype=f32:f32:{kind} stochastic=7", "", lambda it: {"dst": change(it["dst"])}
        )
        return check(text, exact, fills=["random"]).failure

    def to_zero(values):
        return round_to_multiple(values, spacing(values, format), "trunc")

    def to_farther(values):
        step = spacing(values, format)
        ends = (round_to_multiple(values, step, mode) for mode in ("floor", "ceil"))
        return sum(ends) - round_to_multiple(values, step, "rint")

    assert check(text).status == "passed"
    assert "biased toward the farther neighbour" in failure(to_farther).reason
    assert "biased toward the nearer neighbour" in failure(lambda values: values).reason
    assert "biased toward zero" in failure(to_zero).reason
    assert "are wrong" in failure(lambda values: values - 1.6 * spacing(values, format)).reason


def test_philox_gives_the_published_words():
    """From the known answers of Random123."""
    assert philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    counter, key = [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0]
    assert philox(counter, key) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


@pytest.mark.parametrize("offset", [0, 7])
def test_dropout_drops_its_share_and_neighbours_apart(offset):
    kept = is_kept(np.arange(40_000), 0.25, 1, offset)
    assert kept.mean() == pytest.approx(0.75, abs=0.01)
    assert (kept[::2] & kept[1::2]).mean() == pytest.approx(0.75**2, abs=0.015)


@pytest.mark.parametrize("text", [CASES[at] for at in (3, 4, 5, 14)])
def test_an_engine_that_reads_only_the_key_declines_a_rare_value(text):
    case = parse_case(text)
    assert len(unread(case, case.parameters())) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--matmul --attr-dropout=0.5:3:undef:4:true 3x4:4x5", "dropout=0.5:3:4 dropout_on_host"),
        ("--conv --dt=f16 --attr-rounding-mode=dst:stochastic:3 ic1ih3oc1kh1", "stochastic=3"),
        ("--softmax --attr-dropout=0.5 3x4", "dropout=0.5 dropout_mask=true"),
        ("--matmul --attr-post-ops=select:s8.per_oc:common 3x4:4x5", "post_ops=select:s8:per_oc"),
        ("--ip --dt=u8:s8:u8 --attr-post-ops=sum:2:0:s8 ic3oc4", "post_ops=sum:2:0:s8"),
        ("--matmul --encoding=:coo+0.99: 3x4:4x5", "sparse=wei:coo:0.99"),
        ("--reorder --ddt=s8 --oflag=s8s8_comp:1+zp_comp:3 3x4", "s8s8_comp=1 zp_comp=3"),
        ("--cpu-isa-hints=prefer_ymm --sum --sdt=f32:f32 3x4", "prefer_ymm=true"),
        ("--matmul --dt=f8_e5m2 --attr-scales=dst:mx:e8m0:1x32 3x4:4x32", "dynamic_scale=mx"),
        ("--zeropad --dt=f64 --tag=aB8b 3x4", "zeropad shape=3x4 dtype=f64 layout=aB8b"),
        (
            "--conv --attr-scales=wei:per_oc+attr_post_op_dw_wei:per_oc "
            "--attr-post-ops=abs+dw:k3s2p1:u8+exp ic4ih5oc4kh1",
            "dw=k3s2p1:u8 dw_post_ops=exp dw_scales=wei:per_oc layout=any post_ops=abs scales=wei",
        ),
    ],
)
def test_benchdnn_lines(line, words):
    (task,) = Selection(cases=[line]).groups()[0].tasks
    assert words in task.text and not task.skip_reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("eltwise shape=3x4 alg=abs dropout=2", "from 0 to 1"),
        ("eltwise shape=3x4 alg=abs dropout=0.5 layout=ba", "layout abx"),
        ("softmax shape=3x4 dropout=0.5 dir=bwd_data", "forward pass"),
        ("matmul shape=3x4:4x5 post_ops=sum:1:0:s8", "bytes of f32 as s8"),
        ("matmul shape=2x3x4:2x4x5 sparse=src:csr", "two matrices"),
        ("matmul shape=3x4:4x5 stochastic=1", "dst of bf16"),
        ("ip shape=3x4:5x4 dtype=bf16 dir=bwd_data stochastic=1", "forward pass"),
        ("reorder shape=3x4 zp_comp=1", "s8 dst"),
        ("conv shape=1x2x5x5:2x2x3x3 dw=k3s1p1", "1x1"),
        ("conv shape=1x2x5:2x2x1 pad_end=-1", "at least 0"),
    ],
)
def test_impossible_cases_are_refused(text, reason):
    with pytest.raises(BadInput, match=reason):
        parse_case(text)
