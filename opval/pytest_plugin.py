"""Op tests and batches as pytest items: `pytest -p opval.pytest_plugin --opval='FLAGS'`.

No entry point names this module, so pytest loads it only when told to.
"""

import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import Any

import click
import pytest

from opval.cli.request import Request, read_request
from opval.cli.run import opval
from opval.errors import BadInput, EngineUnavailable
from opval.known.lists import chosen_lists
from opval.known.matching import KnownFailures
from opval.registry import engines, load_plugins
from opval.report.text import banner, bug_report, printable, reason
from opval.results import Group, Result, Status, Task
from opval.runner.executor import open_executor
from opval.runner.outcome import Outcome
from opval.runner.report import Report
from opval.runner.run import Run

_ROOT = "opval"
_CHECKED = "opval checked the library"
# pytest has its own ways to report, to list and to stop.
_REFUSED = ("jsonl", "junit", "html", "github", "baseline", "list_only", "fail_fast")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("opval").addoption(
        "--opval",
        action="append",
        metavar="FLAGS",
        help="Collect what opval would run with these flags, as in --opval='--batch=all'.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if (texts := config.getoption("opval")) is None:
        return
    try:
        request = _read(texts)
        load_plugins(request.settings.plugins)
        engines.require(request.settings.engine)
        config.pluginmanager.register(_Plugin(request, request.plan()[0]))
    except (BadInput, OSError, ValueError, click.ClickException) as error:
        raise pytest.UsageError(f"--opval: {error}") from None
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = []  # other tests are collected only where a path names them


def _read(texts: list[str]) -> Request:
    words = [word for text in texts for word in shlex.split(text)]
    command = click.Command("opval", params=opval.params, add_help_option=False)
    context = command.make_context("opval", words)
    for parameter in opval.params:
        if parameter.name in _REFUSED and context.params[parameter.name]:
            raise BadInput(f"{parameter.opts[0]} has no effect under pytest; use pytest's own flag")
    return read_request(context)


class _Plugin(Report):
    """One engine for each pytest process, in a worker of its own that a crash only replaces."""

    def __init__(self, request: Request, groups: list[Group]) -> None:
        self.groups, self._request = groups, request
        self._stack = ExitStack()
        self._outcomes: Counter[str] = Counter()
        self._banners: set[str] = set()

    @cached_property
    def run(self) -> Run:
        settings, policy = self._request.settings, self._request.policy
        settings = replace(settings, jobs=0 if settings.jobs == 0 else 1)
        executor = self._stack.enter_context(open_executor(settings))
        info = executor.start()
        known = KnownFailures(chosen_lists(policy.known_failures, info.name), info)
        return Run(Outcome(settings, info, [], policy), executor, known, [self])

    def check(self, group: Group, task: Task) -> Result:
        self.run.extend([Group(group.name, [task], group.needs_device)])
        if self.run.outcome.stopped:
            self.run.end()  # raises why: only the loss of the engine stops this run
        return self._latest

    def add(self, group: Group, result: Result) -> None:
        self._latest = result

    @pytest.hookimpl(tryfirst=True)  # before -k and --lf choose among them
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        items += session.genitems(_Root.from_parent(session, name=_ROOT, nodeid=_ROOT, plugin=self))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Reports are all that reaches xdist's controller.
        if report.when == "call" and report.nodeid.startswith(f"{_ROOT}::"):
            is_skip = (_CHECKED, False) in report.user_properties
            self._outcomes["skipped" if is_skip else "checked"] += 1
            self._banners |= {str(text) for name, text in report.user_properties if name == _ROOT}

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._stack.close()
        if session.exitstatus == pytest.ExitCode.OK and self._has_checked_nothing:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in sorted(self._banners):
            terminalreporter.write_line(line)
        if self._has_checked_nothing:
            terminalreporter.write_line("opval: nothing was checked: every case was skipped")

    @property
    def _has_checked_nothing(self) -> bool:
        return set(self._outcomes) == {"skipped"}


class _Root(pytest.Collector):
    def __init__(self, *, plugin: _Plugin, **node: Any) -> None:
        super().__init__(**node)
        self._plugin = plugin

    def collect(self) -> Iterator[pytest.Item]:
        pairs = [(group, task) for group in self._plugin.groups for task in group.tasks]
        # Each change of instruction set takes a new worker.
        for group, task in sorted(pairs, key=lambda pair: pair[1].isa):
            name = printable("::".join(dict.fromkeys([group.name, task.text])))
            yield _Item.from_parent(self, name=name, plugin=self._plugin, group=group, task=task)


class _Item(pytest.Item):
    def __init__(self, *, plugin: _Plugin, group: Group, task: Task, **node: Any) -> None:
        super().__init__(**node)
        self._plugin, self._group, self._task = plugin, group, task
        self.extra_keyword_matches.add(task.name)

    def runtest(self) -> None:
        try:
            result = self._plugin.check(self._group, self._task)
        except (BadInput, EngineUnavailable) as error:
            self.session.shouldfail = message = f"opval cannot start: {error}"
            raise pytest.fail.Exception(message, pytrace=False) from None
        outcome = self._plugin.run.outcome
        self.user_properties.append((_ROOT, printable(banner(outcome))))
        self.user_properties += [(_ROOT, printable(note)) for note in outcome.notes]
        self.user_properties.append((_CHECKED, result.has_checked_library))
        if outcome.policy.fails_run(result):
            pytest.fail("\n".join(map(printable, bug_report(result, outcome))), pytrace=False)
        if result.status is not Status.PASSED:
            (pytest.xfail if result.failures else pytest.skip)(printable(reason(result)))

    def reportinfo(self) -> tuple[str, int, str]:
        return _ROOT, 0, self.name
