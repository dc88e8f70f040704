"""From the selection flags to groups of tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from opval.batch.benchdnn.pasted import is_line
from opval.batch.golden import with_files_found
from opval.batch.shipped import FOLDER, is_yaml, shipped_batches
from opval.batch.verbose.log import is_log, is_log_text, lines_of
from opval.errors import BadInput, unknown
from opval.ops.common.case import Case, parse_case
from opval.planning.programs import label, native_group, native_programs
from opval.planning.resources import memory_needed
from opval.registry import OpTest, op_tests
from opval.results import Group, Task
lazy from opval.batch.benchdnn.drivers import is_absent
lazy from opval.batch.benchdnn.expand import expand
lazy from opval.batch.benchdnn.script import Script
lazy from opval.batch.yaml_batch import read_batch
lazy from opval.planning.logs import log_tasks


def matches_any(patterns: Iterable[str], *texts: str) -> bool:
    return any(fnmatchcase(text, pattern) for pattern in patterns for text in texts)


@dataclass(frozen=True)
class Selection:
    tests: Sequence[str] | None = None  # None: all, unless there are `cases`
    batches: Sequence[str] = ()
    cases: Sequence[str] = ()
    filters: Sequence[str] = ()
    excludes: Sequence[str] = ()
    matches: Sequence[str] = ()
    gtests: Path | None = None  # a folder of native test programs
    batch_dir: Path | None = None  # where batches are found by name, if not in the package
    golden_dir: str = ""

    def groups(self) -> list[Group]:
        groups = [_test_group(test) for test in self.named_tests().values()]
        groups += [self._batch_group(name, path) for name, path in self.named_batches.items()]
        groups += [self._case_group(text) for text in self.cases]
        if self.matches:
            for group in groups:
                group.tasks = [t for t in group.tasks if matches_any(self.matches, t.text, t.name)]
            return [group for group in groups if group.tasks]
        return groups

    def named_tests(self) -> dict[str, OpTest | Path]:
        """Op tests, then native programs, by the name that a report gives each."""
        patterns = self.tests if self.tests is not None else [] if self.cases else ["all"]
        patterns = ["*" if pattern == "all" else pattern for pattern in patterns]
        tests: dict[str, OpTest | Path] = {**op_tests()} if patterns else {}
        if self.gtests:
            tests |= {label(name): path for name, path in native_programs(self.gtests).items()}
        names = [*tests, *(test.name for test in tests.values())]
        for pattern in patterns:
            if not matches_any([pattern], *names):
                raise unknown("op test", pattern, set(names))
        return {
            name: test
            for name, test in tests.items()
            if matches_any(patterns, name, test.name) and self.keeps(name, test.name)
        }

    @cached_property
    def named_batches(self) -> dict[str, Path | None]:
        """By the name that a report gives each. None for a benchdnn driver that opval lacks."""
        offered = shipped_batches(self.batch_dir or FOLDER)
        if not offered and self.batches:
            example = "conv/test_conv_smoke or conv/smoke.yaml"
            raise BadInput(f"--batch-dir={self.batch_dir} has no batch such as {example}")
        files: dict[str, Path | None] = {}
        for name in self.batches:
            short = name.lower()
            if short == "all":
                for key, path in offered.items():
                    driver, _, kind = key.partition("/")
                    if kind == "smoke" and self.keeps(driver, key, f"{driver} smoke"):
                        files[f"{driver} smoke"] = path
            elif key := next((k for k in (short, f"{short}/smoke") if k in offered), ""):
                files[key.replace("/", " ")] = offered[key]
            elif self.batch_dir and (self.batch_dir / name).is_file() and not Path(name).exists():
                files[name] = self.batch_dir / name
            elif is_absent(short) and not Path(name).is_file():
                files[f"{short} smoke"] = None
            elif Path(name).exists():
                files[name] = Path(name)
            elif Path(name).suffix or Path(name).is_absolute():
                raise BadInput(f"{name}: no such file")
            else:
                kind = f"batch in {self.batch_dir}:" if self.batch_dir else "batch"
                raise unknown(kind, name, ["all", *(k.removesuffix("/smoke") for k in offered)])
        return files

    @property
    def is_meant_for_onednn(self) -> bool:
        """Whether it has benchdnn's syntax, or a log of oneDNN's."""
        paths = self.named_batches.values()
        if any(map(is_log_text, self.cases)) or any(map(is_log, filter(None, paths))):
            return True
        return any(map(is_line, self.cases)) or not all(path and is_yaml(path) for path in paths)

    def batch_files(self) -> dict[str, Path]:
        """Every file that `groups` has read, so that no report is written over one."""
        named = {name: path for name, path in self.named_batches.items() if path}
        return named | {str(path): path for path in self._included}

    @cached_property
    def _included(self) -> set[Path]:
        return set()

    def _batch_group(self, name: str, path: Path | None) -> Group:
        if path and is_log(path):
            try:
                return Group(name, log_tasks(lines_of(path)))
            except BadInput as error:
                raise BadInput(f"{path}: {error}") from None
        if path and is_yaml(path):
            return Group(name, _tasks(read_batch(path, self.golden_dir)))
        return Group(name, self._benchdnn_tasks(path or f"--{name.split()[0]}"))

    def _case_group(self, text: str) -> Group:
        try:
            if is_log_text(text):
                tasks = log_tasks(text.splitlines())
            elif is_line(text):
                tasks = self._benchdnn_tasks(text)
            else:
                tasks = [case_task("", with_files_found(parse_case(text), Path(), self.golden_dir))]
        except BadInput as error:
            raise BadInput(f"--case={text!r}: {error}") from None
        return Group(tasks[0].text if len(tasks) == 1 else " ".join(text.split()), tasks)

    def _benchdnn_tasks(self, source: Path | str) -> list[Task]:
        """With repeats, as benchdnn counts them."""
        script = Script(self.batch_dir)
        if isinstance(source, Path):
            script.read_file(source)
        else:
            script.read_line(source)
        self._included.update(script.files)
        return [each if isinstance(each, Task) else case_task(*each) for each in expand(script)]

    def keeps(self, *names: str) -> bool:
        wanted = not self.filters or matches_any(self.filters, *names)
        return wanted and not matches_any(self.excludes, *names)


def case_task(name: str, case: Case) -> Task:
    return Task(str(case), case.driver, name, memory_needed(case))


def _tasks(named_cases: Iterable[tuple[str, Case]]) -> list[Task]:
    """Each distinct case once."""
    tasks: dict[str, Task] = {}
    for name, case in named_cases:
        task = case_task(name, case)
        tasks.setdefault(task.text, task)
    return list(tasks.values())


def _test_group(test: OpTest | Path) -> Group:
    if isinstance(test, Path):
        return native_group(test)
    try:
        texts = test.cases() if test.cases else None
        tasks = [Task(test.name)] if texts is None else _tasks(("", parse_case(t)) for t in texts)
    except BadInput as error:
        raise BadInput(f"{test.name}: {error}") from None
    return Group(test.name, tasks, test.needs_device)
