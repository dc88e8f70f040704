import signal
from pathlib import Path
from typing import Any

import click

from opval.cli.flags import fail_on_option, gather, report_options
from opval.cli.options import FILE
from opval.files import check_outputs
from opval.report.outputs import Outputs
lazy from opval.saved.merge import Merger
lazy from opval.saved.read import read_run


@click.command("merge")
@click.argument("files", nargs=-1, required=True, type=FILE)
@fail_on_option
@report_options
@click.pass_context
def command(context: click.Context, /, files: tuple[Path, ...], **flags: Any) -> None:
    """Join the --jsonl reports of all shards into one run.

    It prints, writes and exits as that run would have. The report of a whole run may stand alone,
    to make other reports from it. A missing, unfinished or mismatched shard is refused (exit 2).
    """
    outputs, closed = gather(Outputs, flags), list[int]()
    check_outputs(outputs.files, files)
    merger = Merger([read_run(file) for file in files], flags["fail_on"])
    with outputs.open(lambda: closed.append(128 + signal.SIGPIPE)) as reports:
        outcome = merger.report(reports)
    context.exit(closed[0] if closed else outcome.exit_code)
