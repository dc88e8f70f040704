from dataclasses import replace

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from support import misbehaving
from support.command import case_flags, opval, opval_with_records
from support.misbehaving import case

from opval.errors import BadInput
from opval.known.baseline import Baseline
from opval.known.lists import chosen_lists, read_list, shipped_list
from opval.known.matching import KnownFailures
from opval.known.when import parse_when
from opval.ops.common.case import parse_case
from opval.results import EngineInfo, ErrorSize, Failure, Fault, Fill, Result, Task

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
        {"versions": None, "since": "1.2.4"},
        {"versions": None, "since": "1", "fixed": "1.2.3"},
        {"error": "0.009"},
        {"share": "0.4"},
    ],
    ids=str,
)
def test_an_entry_matches_only_if_all_of_it_does(tmp_path, change):
    info = EngineInfo("toy", "Toy", "1.2.3", "", isa="toy", components=(("Wheel", "9.1"),))
    failure = Failure(
        Fault.MISMATCH, "3 are wrong", Fill.EXACT, error=ErrorSize(relative=0.01, share=0.5)
    )
    result = Result(Task(case(105), "eltwise"), [failure], implementation="numpy")
    KnownFailures([read_list(write(tmp_path, **change))], info).mark(result)
    assert result.status == ("failed" if change else "known")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"versions": None}, "'versions' is missing"),
        ({"versions": None, "since": "2", "fixed": "2"}, "ends before it starts"),
        ({"since": "1"}, "either 'versions'"),
        ({"error": "nan"}, "a number from 0 up"),
        ({"share": "50"}, "at most 1"),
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
        read_list(write(tmp_path, **change))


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


@pytest.mark.parametrize(
    "when",
    [
        "sum(range(99999999999999))",
        "any(a + b < 0 for a in range(9999) for b in range(9999))",
        "prod(range(1, 90000))",
        "prod(((1,), 99999999999))",
        "sum(((1,) * 9000 for a in range(9000)), ())",
        "len(max(" + "(a + a for a in " * 60 + "((1,),)" + ")" * 60 + "))",
        "max(" + "(a * a for a in " * 60 + "(9,)" + ")" * 60 + ")",
    ],
    ids=lambda when: when[:30],
)
def test_a_condition_that_would_take_long_is_an_error(when):
    eltwise = parse_case(case(100))
    with pytest.raises(BadInput, match="more than 100,000 steps"):
        parse_when(when, eltwise.parameters())(eltwise)


def test_a_condition_that_makes_no_sense_is_an_error(tmp_path):
    known = write(tmp_path, when="src.shape > 1")
    run = opval(*MISBEHAVING, "--case", case(misbehaving.WRONG), "--known-failures", known)
    assert run.code == 2
    assert "'when: src.shape > 1' fails on eltwise" in run.err


def test_versions_may_be_those_of_a_component(tmp_path):
    info = EngineInfo("toy", "Toy", "1.2.3", "", components=(("Wheel", "9.1"),))
    assert (
        read_list(write(tmp_path, of="Wheel", versions="9.1")).entries[0].forms[0].applies_to(info)
    )
    with pytest.raises(BadInput, match=r"of 'Wheal', but .* are: Wheel"):
        KnownFailures([read_list(write(tmp_path, of="Wheal"))], info)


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


def listing(tmp_path, *entries, name="list.yaml", **top):
    (path := tmp_path / name).write_text(
        yaml.safe_dump({"version": 2, **top, "known_failures": list(entries)})
    )
    return path


DEFECT = {"name": "d", "driver": "eltwise", "when": "1", "fault": "mismatch", "since": "1.0"}
TOY = EngineInfo("toy", "Toy", "7.0.0", "")


def marked(path, *failures, task=None):
    known = KnownFailures([read_list(path)], TOY)
    known.mark(result := Result(task or Task(case(105), "eltwise"), list(failures)))
    return result, known


def test_a_mismatch_must_say_how_large_it_may_be(tmp_path):
    with pytest.raises(BadInput, match="a mismatch needs 'error'"):
        read_list(listing(tmp_path, DEFECT))


def test_an_open_entry_holds_for_a_release_that_is_new_and_says_so(tmp_path):
    path = listing(tmp_path, DEFECT | {"error": "any", "why": "Because."}, met="6.9")
    result, known = marked(path, Failure(Fault.MISMATCH, ""))
    assert (result.status, result.failure.why) == ("known", "Because.")
    assert "Toy 7.0.0 is newer than any" in known.notes[0]
    assert not marked(listing(tmp_path, DEFECT | {"error": "any"}, met="7"))[1].notes


def test_a_form_changes_only_what_it_names(tmp_path):
    forms = [{"driver": "softmax", "where": {"shape": "2x*"}}]
    path = listing(tmp_path, DEFECT | {"when": "0", "fault": "crash", "forms": forms})
    for shape, fault, status in [
        ("2x3", Fault.CRASH, "known"),
        ("3x3", Fault.CRASH, "failed"),
        ("2x3", Fault.ERROR, "failed"),
    ]:
        task = Task(f"softmax shape={shape}", "softmax")
        assert marked(path, Failure(fault, ""), task=task)[0].status == status


def test_the_example_alone_tells_that_a_defect_is_gone(tmp_path):
    path = listing(tmp_path, DEFECT | {"fault": "crash", "example": case(7)})
    assert marked(path)[1].no_longer_failing() == {}
    assert marked(path, task=Task(case(7), "eltwise"))[1].no_longer_failing() == {"d": 1}


@pytest.mark.parametrize(("error", "status"), [({}, "failed"), ({"error": "any"}, "known")])
def test_a_known_memory_fault_excuses_wrong_values_only_if_it_says_so(tmp_path, error, status):
    path = listing(tmp_path, DEFECT | {"fault": "out_of_bounds"} | error)
    faults = Fault.OUT_OF_BOUNDS, Fault.MISMATCH
    assert marked(path, *(Failure(f, "", Fill.EXACT) for f in faults))[0].status == status


def test_lists_add_up_and_replace_the_engines_own(tmp_path):
    path = listing(tmp_path)
    assert [each.source for each in chosen_lists([], "torch")] == ["builtin"]
    assert [each.source for each in chosen_lists([str(path)], "torch")] == [str(path)]
    assert chosen_lists([""], "torch") == []
    assert chosen_lists([str(path), "builtin"], "torch")[1].entries
    crash = DEFECT | {"fault": "crash"}
    lists = listing(tmp_path, crash, name="a"), listing(tmp_path, DEFECT | {"error": "any"})
    flags = [*MISBEHAVING, "--case", case(misbehaving.CRASH_THEN_WRONG)]
    assert opval(*flags, *(f"--known-failures={each}" for each in lists)).code == 0


def test_a_replay_keeps_the_lists():
    run = opval_with_records(*MISBEHAVING, "--case", case(misbehaving.WRONG), "--known-failures=")
    assert run.cases[0]["replay"].endswith(" --known-failures=''")


def save_baseline(path, *results, info=TOY, **options):
    baseline = Baseline(path, info, **options)
    for result in results:
        baseline.add(result)
    baseline.save()
    return [entry.name for entry in read_list(path).entries]


def wrong(size, relative=0.01, share=0.1):
    error = ErrorSize(relative=relative, share=share)
    failure = Failure(Fault.MISMATCH, "wrong", Fill.RANDOM, error=error)
    return Result(Task(case(size), "eltwise"), [failure])


def test_a_baseline_does_not_excuse_a_failure_that_has_grown(tmp_path):
    save_baseline(path := tmp_path / "baseline.yaml", wrong(105), wrong(106, relative=0.5))
    for result, status in [
        (wrong(105, relative=0.02, share=0.15), "known"),
        (wrong(105, relative=0.2), "failed"),
        (wrong(105, share=0.9), "failed"),
        (wrong(106, relative=0.6), "known"),
        (wrong(106, relative=0.99), "failed"),
    ]:
        assert marked(path, *result.failures, task=result.task)[0].status == status


def test_a_baseline_replaces_only_what_was_looked_at_again(tmp_path):
    path = tmp_path / "baseline.yaml"
    save_baseline(path, *map(wrong, (1, 2, 3, 4)))
    passed, skipped = Result(wrong(1).task), Result(wrong(2).task, skip_reason="declined")
    assert save_baseline(path, passed, fills=[Fill.EDGE]) == [*map(case, (1, 2, 3, 4))]
    assert save_baseline(path, passed, skipped, wrong(3)) == [*map(case, (2, 4, 3))]
    newer = replace(TOY, version="8.0.0")
    assert save_baseline(path, Result(wrong(4).task), info=newer) == [*map(case, (2, 4, 3))]
    [note] = KnownFailures([read_list(path)], newer).notes
    assert "is for another version (7.0.0)" in note


VERSION_1 = f"""\
# Ours.
version: 1
known_failures:
  - &first
    name: by hand  # ask the vendor
    driver: eltwise
    where: {{shape: "10?"}}
    fault: [mismatch, out_of_bounds]
    versions: 3.10..7.0
    partial: true
  - <<: *first
    name: merged
  - {{case: {case(1)}, fault: mismatch, fill: [exact, edge], versions: 7.0.0}}
"""


def test_a_list_of_version_1_opens_and_is_kept_when_a_baseline_is_added(tmp_path):
    (path := tmp_path / "list.yaml").write_text(VERSION_1)
    for _ in range(2):
        assert marked(path, *wrong(105, relative=9, share=1).failures)[0].status == "known"
        assert save_baseline(path, wrong(2)) == ["by hand", "merged", case(1), case(2)]
    assert all(text in path.read_text() for text in ("# Ours.", "# ask the vendor", "3.10..7.0"))


def test_a_baseline_does_not_replace_another_kind_of_file(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes")
    run = opval("--case", case(1), f"--write-known-failures={path}")
    assert (run.code, path.read_text()) == (2, "my notes")
    assert "is not a list of known failures" in run.err


@pytest.mark.parametrize("engine", ["onednn", "torch", "cuda", "ascend"])
def test_a_shipped_list_deserves_the_trust_of_a_run(engine):
    checked, trusted = (shipped_list(engine, is_trusted).entries for is_trusted in (False, True))
    assert [entry.example for entry in trusted] == [entry.example for entry in checked]
