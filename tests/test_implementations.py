"""`--impl` and `--skip-impl`, and the case parameters of the same names."""

import shlex
from collections import Counter
from xml.etree import ElementTree

import pytest
from support.command import case_flags, opval, opval_with_records, read_records

from opval.errors import BadInput
from opval.ops.common.case import parse_case
from opval.ops.common.implementations import ImplFilter, pattern_for

OFFERED = ["jit:avx512_bf16", "jit:avx512", "x64:gemm:jit", "ref:any", "float32, [odd]"]
PLUGIN = """
import os
from contextlib import contextmanager

import opval


class Several(opval.Engine):
    def __init__(self, options):
        self.info = opval.EngineInfo("several", "Several", "1.0", __file__)

    def prepare(self, case):
        return self.prepare_first(case, lambda name: True)

    @contextmanager
    def prepare_first(self, case, accepts):
        if case.driver != "eltwise":
            raise opval.Unsupported("only eltwise")
        names = ["fast", "crashes", "very wrong", "fast", "plain"][: case.shape[0]]
        if not (name := next(filter(accepts, names), None)):
            raise opval.NoneAccepted
        if name == "crashes":
            os.abort()

        def run(buffers):
            is_wrong = name == "very wrong" or name == os.environ.get("BROKEN")
            buffers["dst"].write(abs(buffers["src"].read()) * (not is_wrong))

        yield opval.Kernel(run, name)


opval.register_engine("several", Several)
"""
ONE, FIVE = "eltwise shape=1x64 alg=abs", "eltwise shape=5x64 alg=abs"


@pytest.fixture
def several(tmp_path):
    (path := tmp_path / "several.py").write_text(PLUGIN)
    return f"--plugin={path}", "--engine=several", "--jobs=1"


@pytest.mark.parametrize(
    ("impl", "skip", "expected"),
    [
        ("ref", "", ["ref:any"]),
        ("jit:avx512", "", ["jit:avx512"]),
        ("*jit", "", ["x64:gemm:jit"]),
        ("gemm*", "", []),
        ("", "avx", ["x64:gemm:jit"]),
        ("all", "jit", OFFERED[3:]),
        ("all jit*", "", OFFERED[:2]),
        (pattern_for(OFFERED[4]), "", OFFERED[4:]),
    ],
)
def test_what_a_filter_picks(impl, skip, expected):
    assert ImplFilter(tuple(impl.split()), tuple(skip.split())).pick(OFFERED) == expected


def test_a_flag_replaces_the_patterns_of_a_case_and_adds_to_its_skips():
    case = ImplFilter(("jit",), ("bf16",))
    assert ImplFilter(("ref",)).over(case).pick(OFFERED) == ["ref:any"]
    assert ImplFilter(("all",), ("gemm",)).over(case).pick(OFFERED) == ["jit:avx512"]


def test_an_empty_pattern_is_refused():
    with pytest.raises(BadInput, match="not a list of names"):
        parse_case(f"{ONE} skip_impl=ref,")


def verdicts(records):
    return [(r.get("implementation"), r["status"]) for r in records if r["type"] == "case"]


def test_each_implementation_has_a_result_even_after_one_crashes(several, tmp_path):
    cases = case_flags(FIVE, "softmax shape=2x4")
    run = opval_with_records(*several, "--impl=all", *cases, f"--junit={tmp_path / 'j.xml'}")
    assert verdicts(run.records) == [
        ("fast", "passed"),
        ("crashes", "failed"),
        ("very wrong", "failed"),
        ("plain", "passed"),
        (None, "skipped"),
    ]
    assert run.records[0]["planned"] == 5
    names = [case.get("name") for case in ElementTree.parse(tmp_path / "j.xml").iter("testcase")]
    assert len(set(names)) == 5
    again = opval_with_records(*shlex.split(run.cases[2]["replay"])[1:])
    assert verdicts(again.records) == [("very wrong", "failed")]


def test_case_parameters_mean_the_same(several):
    texts = "impl=pla*", "skip_impl=fast,crash,wrong", "impl=all skip_impl=crashes", "impl=nothing"
    run = opval_with_records(*several, *case_flags(*(f"{FIVE} {text}" for text in texts)))
    names = [name for name, _ in verdicts(run.records)]
    assert names == ["plain", "plain", "fast", "very wrong", "plain", None]
    assert "leaves none of fast; crashes; very wrong; plain" in run.cases[-1]["reason"]


def test_shards_merge_and_diff_pairs_by_implementation(several, tmp_path):
    flags = *several, "--impl=all", "--skip-impl=crashes,wrong"
    flags += (*case_flags(ONE, *(f"eltwise shape=5x{n} alg=abs" for n in range(60, 64))),)
    parts = [tmp_path / f"{index}.jsonl" for index in (1, 2)]
    for index, part in enumerate(parts, 1):
        opval(*flags, f"--shard={index}/2", f"--jsonl={part}")
    old, new = tmp_path / "old.jsonl", tmp_path / "new.jsonl"
    assert opval("merge", *parts, f"--jsonl={old}").code == 0
    assert Counter(verdicts(read_records(old))) == {("fast", "passed"): 5, ("plain", "passed"): 4}
    opval(*flags, f"--jsonl={new}", BROKEN="plain")
    diff = opval("diff", old, new)
    assert diff.code == 1
    assert "4 newly failing" in diff.out
    assert "5 unchanged" in diff.out
    assert "[plain]" in diff.out


def test_onednn_offers_its_reference_behind_its_first_choice(libdnnl):
    flags = "--engine=onednn", f"--library={libdnnl}", "--jobs=1"
    run = opval_with_records(*flags, "--impl=all", "--case=conv shape=1x16x5x5:16x16x3x3")
    names = [name for name, _ in verdicts(run.records)]
    assert len(set(names)) == len(names) > 1
    assert names[-1].startswith("ref")
    assert run.code == 0
