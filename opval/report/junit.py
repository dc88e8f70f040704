"""JUnit XML: a test suite for each op test or batch, and a test case for each case."""

from collections import Counter
from typing import TextIO
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from opval.report.text import bug_report, environment, printable, shortfall, sized_reason
from opval.results import Group, Result, Status
from opval.runner.outcome import Outcome
from opval.runner.report import Report


class JUnitReport(Report):
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._root = Element("testsuites", name="opval")
        self._names: Counter[tuple[str, str]] = Counter()

    def start(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._properties = Element("properties")
        for name, value in environment(outcome).items():
            SubElement(self._properties, "property", name=printable(name), value=value)

    def start_group(self, group: Group) -> None:
        self._suite = SubElement(self._root, "testsuite", name=printable(group.name))
        self._suite.append(self._properties)

    def add(self, group: Group, result: Result) -> None:
        case = self._add_case(result.task.label, result.seconds)
        if result.status is not Status.PASSED:
            self._add_reason(case, result)
        if result.tolerance_note:
            SubElement(case, "system-out").text = printable(result.tolerance_note)

    def _add_reason(self, case: Element, result: Result) -> None:
        # JUnit has no expected failure. As in pytest, a known one is a skip that says so.
        tag = "failure" if result.status is Status.FAILED else "skipped"
        message = f"{result.severity}: " * bool(result.failures) + sized_reason(result)
        note = SubElement(case, tag, message=printable(message))
        if failure := result.failure:
            note.set("type", "known" if failure.known else str(failure.fault))
            note.text = "\n".join(map(printable, bug_report(result, self._outcome)))

    def end(self, outcome: Outcome) -> None:
        if why := shortfall(outcome):  # or a dashboard would show such a run as green
            self.start_group(Group("opval", []))
            SubElement(self._add_case("the run is complete", 0), "error", message=printable(why))
        for suite in self._root:
            suite.set("skipped", str(len(suite.findall("testcase/skipped"))))
        for parent in (*self._root, self._root):
            cases = list(parent.iter("testcase"))
            parent.set("tests", str(len(cases)))
            parent.set("failures", str(len(list(parent.iter("failure")))))
            parent.set("errors", str(len(list(parent.iter("error")))))
            parent.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
        indent(self._root)
        self._file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        ElementTree(self._root).write(self._file, encoding="unicode")
        self._file.write("\n")

    def _add_case(self, name: str, seconds: float) -> Element:
        """Dashboards keep one test of each name, and a batch may hold a case twice."""
        suite, name = self._suite.attrib["name"], printable(name)
        self._names[suite, name] += 1
        count = self._names[suite, name]
        names = {"classname": suite, "name": f"{name} #{count}" if count > 1 else name}
        return SubElement(self._suite, "testcase", names, time=f"{seconds:.3f}")
