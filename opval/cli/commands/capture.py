import os
import signal
import sys
from pathlib import Path

import click

from opval.cli.options import FILE
from opval.cli.signals import on_signals, raise_on_signals
from opval.report.text import printable
lazy from opval.capture import onednn
lazy from opval.capture.workload import check_out


@click.command("capture", context_settings={"allow_interspersed_args": False})
@click.option("--out", type=FILE, required=True, help="The YAML batch to write.")
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.pass_context
def command(context: click.Context, /, out: Path, program: tuple[str, ...]) -> None:
    """Run a program, and write the operators that it calls as a batch.

    The exit status is the program's. If that is not 0, a batch that exists is left as it is.
    """
    check_out(out, tuple(Path(word) for word in program if os.path.isfile(word)))  # noqa: PTH113
    context.exit(_capture_onednn(out, program))


def _capture_onednn(out: Path, program: tuple[str, ...]) -> int:
    with onednn.start(program) as running:

        def forward(number: int) -> None:
            if number != signal.SIGINT:  # which a terminal sends to the program too
                running.send_signal(number)
            on_signals(running.send_signal)

        on_signals(forward)
        workload = onednn.record(running)
    raise_on_signals()
    lines = workload.save(out, has_failed=running.returncode != 0)
    print(*map(printable, lines), sep="\n", file=sys.stderr)
    return running.returncode if running.returncode >= 0 else 128 - running.returncode
