from math import inf, isfinite
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from opval.batch.shipped import is_yaml
from opval.cli.flags import gather, policy_options, report_options
from opval.cli.options import FILE, settings_options, split_commas
from opval.cli.session import Session
from opval.errors import BadInput
from opval.planning.settings import Settings
from opval.report.outputs import Outputs
from opval.runner.policy import Policy
lazy from opval.explore.campaign import Campaign, explorable

_SECONDS = 60.0
_TIMEOUT = 60.0  # the cases are small


@click.command("explore")
@click.option(
    "--driver",
    "drivers",
    multiple=True,
    callback=split_commas,
    metavar="NAME,...",
    help="The drivers to explore; by default all.",
)
@click.option("--time", type=float, metavar="SECONDS", help="How long to draw cases (60).")
@click.option("--count", type=click.IntRange(1), metavar="N", help="Or how many, repeatably.")
@click.option("--out", type=FILE, help="Write the smallest failing cases as a YAML batch.")
@settings_options
@policy_options
@report_options
@click.pass_context
def command(
    context: click.Context,
    /,
    drivers: list[str] | None,
    time: float | None,
    count: int | None,
    out: Path | None,
    **flags: Any,
) -> None:
    """Check random cases, and shrink those that fail.

    Failures with one cause are reported once, by the smallest case found. Here --seed picks the
    cases, and --timeout is 60 unless given. Reports and exit status are those of a normal run.
    """
    if time is not None and count:
        raise BadInput("give --time or --count, not both")
    if time is not None and not (isfinite(time) and time > 0):
        raise BadInput(f"--time={time:g} is not a number of seconds above 0")
    if out and not (is_yaml(out) and out.suffix.lower() != ".json"):
        raise BadInput(f"--out={out} must end in .yaml, for --batch to read it")

    def is_given(name: str) -> bool:
        return context.get_parameter_source(name) is not ParameterSource.DEFAULT

    # The data is that of a normal run, so that the batch replays with no --seed.
    own = {"engine": (flags["engine"] or "cpu").lower(), "seed": Settings.seed}
    own["timeout"] = flags["timeout"] if is_given("timeout") else _TIMEOUT
    settings, policy = gather(Settings, flags | own), gather(Policy, flags)
    with Session(settings, policy, gather(Outputs, flags)) as session:
        campaign = Campaign(
            explorable(drivers, settings.engine),
            flags["seed"],
            seconds=inf if count else time or _SECONDS,
            count=count or 0,
            varies_threads=not is_given("thread_counts"),
            out=out,
        )
        campaign.execute(session.open([], products=filter(None, [out])), session.conditions)
        context.exit(session.finish())
