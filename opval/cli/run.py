"""`opval` itself."""

import sys
from pathlib import Path
from typing import Any

import click

from opval.cli.completion import with_completions
from opval.cli.flags import gather, policy_options, report_options
from opval.cli.options import FILE, selection_options, settings_options
from opval.cli.signals import print_lines
from opval.errors import BadInput
from opval.registry import Table
from opval.version import __version__
lazy from opval.cli.request import read_request
lazy from opval.cli.session import Session
lazy from opval.report.outputs import Outputs
lazy from opval.runner.benchdnn_program import hand_over

_EXAMPLES = """\b
Examples:
  opval                                 all op tests, on NumPy
  opval --engine=onednn --batch=all     op tests and smoke batches, on oneDNN
  opval --test='' --batch=matmul        one batch alone
  opval --filter='*matmul*'             matmul's op tests
  opval --case='matmul shape=7x33:33x19 dtype=bf16'
  opval explore --engine=onednn         a minute of random cases, with failures shrunk

\b
Exit status: 0 checked and right, 1 a failure, 2 bad usage or no engine,
5 nothing was checked, 128+N stopped by signal N."""


_COMMANDS: Table[click.Command] = Table("command", "opval.cli.commands", "command")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if ctx.resilient_parsing and cmd_name not in _COMMANDS:  # a shell is completing
            return None
        return with_completions(_COMMANDS[cmd_name])


@with_completions
@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_EXAMPLES,
)
@selection_options
@click.option("--rerun-failed", type=FILE, help="Run the failures of a --jsonl report again.")
@click.option(
    "--benchdnn-program",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A real benchdnn, for the lines that opval does not model.",
)
@click.option("--shard", metavar="I/N", help="Only the Ith of N parts of the cases, from 1.")
@settings_options
@click.option("--list", "list_only", is_flag=True, help="List the selection; with -v, its cases.")
@policy_options
@report_options
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def opval(context: click.Context, /, **flags: Any) -> None:
    """Tell whether a compute library gives right answers on this machine."""
    if context.invoked_subcommand:
        if sys.argv[1] != context.invoked_subcommand:
            raise BadInput(f"flags go after the command: opval {context.invoked_subcommand} ...")
        return
    request = read_request(context)
    if flags["list_only"]:
        print_lines(request.listing(flags["verbose"]))
        return
    with Session(request.settings, request.policy, gather(Outputs, flags)) as session:
        groups, share = request.plan(session.conditions)
        notes = hand_over(groups, flags["benchdnn_program"], lambda: session.info)
        run = session.open(groups, request.sources, share)
        run.outcome.notes += notes
        run.execute()
        context.exit(session.finish())
