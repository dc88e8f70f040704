"""The flags for reports and verdicts, which any command that runs cases can take."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from opval.cli.options import FILE, members_of, stacked
from opval.results import Severity

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def gather[T: "DataclassInstance"](kind: type[T], flags: dict[str, Any]) -> T:
    """A dataclass from the flags that are named as its fields."""
    return kind(**{field.name: flags[field.name] for field in fields(kind)})


fail_on_option = click.option(
    "--fail-on",
    multiple=True,
    callback=members_of(Severity, ()),
    metavar="SEVERITY,...",
    help="The failures that set the exit status: broken, wrong, inexact, special (all).",
)

known_failures_option = click.option(
    "--known-failures",
    multiple=True,
    metavar="FILE|builtin|''",
    help="Lists that add up, in place of the engine's own unless one is `builtin`.",
)

# Named as the fields of Policy.
policy_options = stacked(
    fail_on_option,
    click.option("--fail-fast", is_flag=True, help="Stop at the first failure."),
    click.option(
        "--fail-on-skip",
        multiple=True,
        metavar="GLOB",
        help="Fail skipped cases with such a text, group, entry name or reason.",
    ),
    known_failures_option,
    click.option(
        "--write-known-failures",
        "baseline",
        type=click.Path(),
        default="",
        help="List this run's failures.",
    ),
)

# Named as the fields of Outputs.
report_options = stacked(
    click.option("--jsonl", type=FILE, help="Write each result as a line of JSON."),
    click.option("--junit", type=FILE, help="Write JUnit XML."),
    click.option("--html", type=FILE, help="Write one page to search and to share."),
    click.option(
        "--github/--no-github",
        default=None,
        help="Annotations and a step summary; on under GitHub Actions.",
    ),
    click.option("--verbose", "-v", is_flag=True, help="Print every case."),
    click.option(
        "--quiet", "-q", is_flag=True, help="Print only the engine, failures and summary."
    ),
)
