from pathlib import Path

import click

from opval.cli.options import FILE
from opval.errors import BadInput
lazy from opval.capture.workload import check_out


@click.command("capture", context_settings={"allow_interspersed_args": False})
@click.option("--out", type=FILE, required=True, help="The YAML batch to write.")
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.pass_context
def command(context: click.Context, /, out: Path, program: tuple[str, ...]) -> None:
    """Run a program, and write the operators that it calls as a batch.

    The exit status is the program's. If that is not 0, a batch that exists is left as it is.
    """
    check_out(out)
    raise BadInput("capture has no recorder for this program")
