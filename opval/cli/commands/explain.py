from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from opval.cli.flags import gather, known_failures_option
from opval.cli.options import FILE, SECONDS, checking_options
from opval.cli.request import refuse_what_means_onednn
from opval.errors import BadInput
from opval.planning.selection import Selection
from opval.planning.settings import Settings
from opval.runner.policy import Policy
lazy from opval.cli.explaining import Explaining
lazy from opval.saved.read import read_run
lazy from opval.saved.rerun import inherit


@click.command("explain")
@click.argument("words", nargs=-1, metavar="[CASE]")
@click.option("--from", "report", type=FILE, help="One case for each cause in a --jsonl report.")
@click.option("--match", "matches", multiple=True, metavar="GLOB", help="Only such cases of it.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write report.md, and a reproducer where the engine has one.",
)
@click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="PATH",
    help="The shared library to test. Each further one gives a second opinion.",
)
@click.option("--after", multiple=True, metavar="CASE", help="Run this first, in the same worker.")
@click.option("--time", type=SECONDS, default=60, metavar="SECONDS", help="For shrinking (60).")
@checking_options
@known_failures_option
@click.pass_context
def command(
    context: click.Context,
    /,
    words: tuple[str, ...],
    report: Path | None,
    libraries: tuple[str, ...],
    **flags: Any,
) -> None:
    """Find out why a case fails.

    It shrinks the case, gets second opinions, and names the arithmetic that would explain it.

    Exit status: 1 if the case fails, even as a known failure; 0 if it passes; 5 if it is skipped.
    """
    if bool(words) == bool(report):
        raise BadInput("give either a case, as in 'softmax shape=3x5', or --from=RUN.jsonl")
    if flags["after"] if report else flags["matches"]:
        raise BadInput("--match goes with --from, and --after with a case")
    flags |= {"library": next(iter(libraries), ""), "jobs": 1, "dump": ""}
    if saved := report and read_run(report):
        typed = [n for n in flags if context.get_parameter_source(n) is ParameterSource.COMMANDLINE]
        inherit(saved, flags, typed + ["library"] * bool(libraries))
    selection = Selection(cases=[" ".join(words)] if words else [], golden_dir=flags["golden_dir"])
    if not flags["engine"]:
        refuse_what_means_onednn(selection)
    settings = gather(Settings, flags | {"engine": (flags["engine"] or "cpu").lower()})
    policy = Policy(known_failures=tuple(flags["known_failures"]))
    with Explaining(settings, policy, libraries[1:], flags["time"], flags["out"]) as explaining:
        if saved:
            code = explaining.of_report(saved, flags["matches"])
        else:
            code = explaining.of_selection(selection, flags["after"])
    context.exit(code)
