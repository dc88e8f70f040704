"""The parts of a driver's `BENCHDNN`, which says what benchdnn's words mean for that driver."""

from opval.ops.common.benchdnn.driver import Driver, Row
from opval.ops.common.benchdnn.problems import Frame, Values
from opval.ops.common.benchdnn.skips import invalid_if, not_modelled

__all__ = ["Driver", "Frame", "Row", "Values", "invalid_if", "not_modelled"]
