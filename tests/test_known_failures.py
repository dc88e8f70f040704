import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from support import misbehaving
from support.command import case_flags, opval, opval_with_records
from support.misbehaving import case

from opval.errors import BadInput
from opval.known.entries import KnownFailures, read_entries
from opval.known.when import parse_when
from opval.ops.common.case import parse_case
from opval.results import EngineInfo, Failure, Fault, Fill, Result, Task

MISBEHAVING = [f"--plugin={misbehaving.__file__}", "--engine=misbehaving"]
ENTRY = {
    "name": "the defect",
    "driver": "eltwise",
    "where": {"shape": "10?", "dtype": ["f32", "f16"]},
    "fault": "mismatch",
    "fill": "exact",
    "reason": "*wrong*",
    "implementation": "num*",
    "isa": "toy",
    "versions": "1.2..1.10",
}


def write(tmp_path, **changes):
    entry = {key: value for key, value in (ENTRY | changes).items() if value}
    (path := tmp_path / "known.yaml").write_text(yaml.safe_dump({"known_failures": [entry]}))
    return path


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"where": {"shape": "99"}},
        {"where": {"dtype": "bf16"}},
        {"driver": "softmax"},
        {"when": "src.size % 2 == 0"},
        {"when": "src.size % 2 == 0", "where": None},
        {"fault": "crash"},
        {"fill": ["edge", "random"]},
        {"reason": "*never written*"},
        {"implementation": "jit*"},
        {"isa": "avx2"},
        {"versions": "1.2.4..2"},
        {"versions": "1.0..1.2.2"},
        {"of": "Wheel"},
    ],
    ids=str,
)
def test_an_entry_matches_only_if_all_of_it_does(tmp_path, change):
    info = EngineInfo("toy", "Toy", "1.2.3", "", isa="toy", components=(("Wheel", "9.1"),))
    failure = Failure(Fault.MISMATCH, "3 are wrong", Fill.EXACT)
    result = Result(Task(case(105), "eltwise"), [failure], implementation="numpy")
    KnownFailures(read_entries(write(tmp_path, **change)), info).mark(result)
    assert result.status == ("failed" if change else "known")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"versions": None}, "'versions' is missing"),
        ({"versions": "3.1.."}, "closed range"),
        ({"where": None}, "'driver' with 'where'"),
        ({"where": {"shapes": "1"}}, "did you mean 'shape'"),
        ({"fault": "mismach"}, "did you mean 'mismatch'"),
        ({"when": "src.size >"}, "not an expression"),
        ({"when": "-" * 100_000 + "1"}, "not an expression"),
        ({"when": "src.stride"}, "did you mean 'strides'"),
        ({"when": "case.algo == 'relu'"}, "did you mean 'alg'"),
        ({"when": "src.__class__"}, "unknown fact"),
        ({"when": "open('file')"}, "unknown function"),
        ({"when": "9 ** 9 ** 9"}, "cannot hold 'Pow'"),
        ({"when": "(lambda: 1)"}, "cannot hold"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_loose_or_wrong_entry_is_refused(tmp_path, change, cause):
    with pytest.raises(BadInput, match=rf"known\.yaml:\d+: .*{cause}"):
        read_entries(write(tmp_path, **change))


@pytest.mark.parametrize(
    ("when", "holds"),
    [
        ("src.shape == (2, 3, 1, 4) and prod(src.shape[2:]) == 4 and src.dtype == 'f32'", True),
        ("src.tag == 'acbd' and src.strides == (12, 4, 12, 1) and src.order == 'abd'", True),
        ("src.row_major and not src.gaps and not src.blocks", True),
        ("src.plain or src.channels_last or src.padded", False),
        ("all(p.padded and not p.gaps for p in operands)", True),
        ("dst.gaps and dst.order == 'adb' and dst.axes == 'abd'", True),
        ("dst.row_major or src.placement == dst.placement", False),
        ("any(p.op == 'ge' and p.axes == 'b' and p.blocks == ((1, 8),) for p in operands)", True),
        ("any(p.op == 'relu' for p in operands)", False),
        ("case.kernel == (1, 1) and case.threads == 0 and case.alg == 'max'", True),
        # What the case lacks makes it false, even under `not`.
        ("not bias.size", False),
        ("src.shape[4] != 1", False),
    ],
)
def test_a_condition_on_the_tensors(when, holds):
    pool = parse_case(
        "pool shape=2x3x1x4 kernel=1 layout=acbd:axb+1 post_ops=relu+ge:f32:per_oc:aBx8b"
    )
    assert parse_when(when, pool.parameters())(pool) is holds


EXPRESSIONS = st.recursive(
    st.sampled_from(
        ["src", "case", "operands", "bias", "len", "src.shape", "case.alg", "0", "'%s'"]
    ),
    lambda parts: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"({{}} {sign} {{}})" for sign in ("+", "*", "%", "//", "<", "in", "or", ",")),
                *("{}[{}]", "{}[{}:]", "max({}, {})", "range({}, {})", "{}.size + {}", "{} {}"),
                *("all({} for src in {})", "sum(1 for src.size in {} if {})"),
            ]
        ),
        parts,
        parts,
    ),
    max_leaves=5,
)


@given(EXPRESSIONS)
@example("'a' * 99999999999999999")
@example("'%(a)s' % case")
def test_any_condition_gives_an_answer_or_a_message(when):
    eltwise = parse_case(case(100))
    try:
        assert parse_when(when, eltwise.parameters())(eltwise) in (True, False)
    except BadInput as error:
        assert "'when" in str(error) or "unknown" in str(error)


def test_a_condition_that_makes_no_sense_is_an_error(tmp_path):
    known = write(tmp_path, when="src.shape > 1")
    run = opval(*MISBEHAVING, "--case", case(misbehaving.WRONG), "--known-failures", known)
    assert run.code == 2
    assert "'when: src.shape > 1' fails on eltwise" in run.err


def test_versions_may_be_those_of_a_component(tmp_path):
    info = EngineInfo("toy", "Toy", "1.2.3", "", components=(("Wheel", "9.1"),))
    assert read_entries(write(tmp_path, of="Wheel", versions="9.1"))[0].applies_to(info)
    with pytest.raises(BadInput, match=r"of 'Wheal', but .* are: Wheel"):
        KnownFailures(read_entries(write(tmp_path, of="Wheal")), info)


def test_a_match_is_counted_apart_and_hides_no_other_fill(tmp_path):
    arguments = [*MISBEHAVING, "--case", case(misbehaving.WRONG), "--known-failures"]
    assert opval(*arguments, write(tmp_path)).code == 1
    run = opval_with_records(*arguments, write(tmp_path, fill=None))
    assert (run.code, run.cases[0]["status"]) == (0, "known")
    assert "(1 known failure)" in run.out
    assert "cases: 0 passed, 0 failed, 0 skipped, 1 known" in run.out
    assert "1 the defect" in run.out


def test_the_other_fills_run_after_a_known_crash(tmp_path):
    known = write(tmp_path, fault="crash", reason=None)
    run = opval_with_records(
        *MISBEHAVING, "--case", case(misbehaving.CRASH_THEN_WRONG), "--known-failures", known
    )
    assert run.code == 1
    assert [(f["fill"], f["fault"], f["known"]) for f in run.cases[0]["failures"]] == [
        ("exact", "crash", "the defect"),
        ("random", "mismatch", ""),
        ("edge", "mismatch", ""),
    ]


def test_an_entry_that_no_longer_fails_is_pointed_out(tmp_path):
    run = opval(*MISBEHAVING, "--case", case(100), "--known-failures", write(tmp_path))
    assert run.code == 0
    assert "no longer failing:\n     1 the defect" in run.out
    partial = write(tmp_path, partial="true")
    run = opval(*MISBEHAVING, "--case", case(100), "--known-failures", partial)
    assert "no longer" not in run.out


def test_a_baseline_excuses_its_own_failures_and_no_others(tmp_path):
    path = tmp_path / "baseline.yaml"
    sizes = [1, misbehaving.WRONG, misbehaving.CRASH_THEN_WRONG, misbehaving.CRASH_ON_PREPARE]
    arguments = [*MISBEHAVING, *case_flags(*map(case, sizes))]
    assert opval(*arguments, f"--write-known-failures={path}").code == 1
    run = opval_with_records(
        *arguments, f"--known-failures={path}", "--case", case(misbehaving.ERROR)
    )
    assert [record["status"] for record in run.cases] == ["passed", *["known"] * 3, "failed"]
