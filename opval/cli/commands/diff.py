from pathlib import Path

import click

from opval.cli.options import FILE
from opval.cli.signals import print_lines
lazy from opval.report.diff import Diff
lazy from opval.saved.read import read_run


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.option("--verbose", "-v", is_flag=True, help="List every change.")
@click.pass_context
def command(context: click.Context, old: Path, new: Path, verbose: bool) -> None:
    """Show what changed between two --jsonl reports.

    Exit status: 1 if a case newly fails, fails worse, is newly skipped or is missing; 5 if no case
    was checked in both; else 0.
    """
    diff = Diff(read_run(old), read_run(new))
    print_lines(diff.lines(verbose))
    context.exit(diff.exit_code)
