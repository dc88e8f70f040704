import atexit
import gc
import os
import signal
import sys
from pathlib import Path

import click

from opval.cli.options import FILE
from opval.cli.signals import on_signals, raise_on_signals
from opval.errors import BadInput
from opval.files import is_program
from opval.report.text import printable
lazy from opval.capture import onednn
lazy from opval.capture.torch.session import capture_torch, run_script
lazy from opval.capture.workload import VALUES_LIMIT_MB, check_out


@click.command("capture", context_settings={"allow_interspersed_args": False})
@click.option("--out", type=FILE, required=True, help="The YAML batch to write.")
@click.option("--torch", is_flag=True, help="COMMAND is a Python script: record PyTorch's calls.")
@click.option("--values", is_flag=True, help="With --torch, keep the tensors that each call read.")
@click.option(
    "--values-limit",
    type=click.IntRange(0),
    metavar="MB",
    help="The most that --values keeps; 2048 unless given.",
)
@click.argument("program", nargs=-1, required=True, metavar="-- COMMAND...")
@click.pass_context
def command(
    context: click.Context,
    /,
    out: Path,
    torch: bool,
    values: bool,
    values_limit: int | None,
    program: tuple[str, ...],
) -> None:
    """Run a program, and write the operators that it calls as a batch.

    The exit status is the program's. If that is not 0, a batch that exists is left as it is.
    """
    check_out(out, tuple(Path(word) for word in program if os.path.isfile(word)))  # noqa: PTH113
    if values and not torch:
        raise BadInput("--values needs --torch, since oneDNN's log has no values")
    if values_limit is not None and not values:
        raise BadInput("--values-limit needs --values")
    if not torch:
        context.exit(_capture_onednn(out, program))
    if not Path(program[0]).is_file() or is_program(Path(program[0])):
        raise BadInput(f"{program[0]} is no Python script; write --torch -- SCRIPT.py [ARGS...]")
    limit = VALUES_LIMIT_MB if values_limit is None else values_limit
    # Undo what suits only opval's own code: the script's garbage may hold files that need closing.
    atexit.unregister(gc.freeze)
    gc.set_threshold(2000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with capture_torch(out, values=values, values_limit=limit):
        run_script(program)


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
