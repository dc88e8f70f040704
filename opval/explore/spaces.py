"""Each driver's space, by the driver's name."""

from collections.abc import Callable
from random import Random

from opval.errors import BadInput
from opval.registry import Table, drivers

type Space = Callable[[Random], str]

spaces: Table[Space] = Table("space", "opval.ops", "draw")


def register_space(driver: str, draw: Space) -> None:
    """`draw` takes a `random.Random` and gives the `key=value` words of one case."""
    drivers.require(driver)
    if not callable(draw):
        raise BadInput(f"the space of {driver} must be a function")
    spaces.register(driver, draw)
