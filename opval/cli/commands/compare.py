from pathlib import Path

import click

from opval.cli.signals import print_lines
from opval.ops.common.text import parse_shape
from opval.report.text import counted
lazy from opval.judge.tolerance import Tolerance
lazy from opval.judge.verify import Verifier


@click.command("compare")
@click.argument("golden", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(exists=True, path_type=Path))
@click.option("--dtype", metavar="TYPE", help="The type in a file that does not state it.")
@click.option("--shape", metavar="2x4", help="The shape of a .bin file; without it, flat.")
@click.option("--view", metavar="2x2", help="Compare only a part of this shape.")
@click.option("--offset", metavar="0,1", help="Where that part starts.")
@click.option("--rtol", type=float, default=0.0, metavar="R", help="Relative tolerance (0).")
@click.option("--atol", type=float, default=0.0, metavar="A", help="Absolute tolerance (0).")
@click.option("--ulp", type=int, default=0, metavar="N", help="Or: at most N values apart.")
@click.pass_context
def command(
    context: click.Context,
    /,
    golden: Path,
    output: Path,
    dtype: str | None,
    rtol: float,
    atol: float,
    ulp: int,
    **axes: str | None,
) -> None:
    """Compare two .bin, .npy, .npz or .safetensors files, or two folders of them.

    Every element must have |output - golden| <= atol + rtol * |golden|. NaN matches only NaN, and
    Inf only the same Inf. Exit status: 0 a match, 1 a mismatch, 2 they cannot be compared.
    """
    numbers = {
        name: parse_shape("x".join(part.strip() for part in text.split(",")))
        for name, text in axes.items()
        if text is not None
    }
    verifier = Verifier(Tolerance(rtol, atol, ulp), dtype, **numbers)
    failed = []
    for comparison in verifier.compare(golden, output):
        failed.append(comparison.mismatches > 0)
        first, *rest = comparison.lines
        name = f"{comparison.name}: " * bool(comparison.name)
        print_lines([f"{'[ FAIL ]' if failed[-1] else '[  OK  ]'} {name}{first}", *rest])
    if len(failed) > 1:
        print_lines([f"{counted(len(failed), 'tensor')}, of which {sum(failed)} failed"])
    context.exit(int(any(failed)))
