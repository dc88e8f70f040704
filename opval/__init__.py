"""Tells whether a compute library gives right answers on this machine.

The names here are the public API, which docs/extending.md describes. Each is imported when it is
first used, so that `import opval` loads neither NumPy nor anything else.
"""

lazy from opval.capture.torch.session import capture_torch
lazy from opval.engines.common.device import addresses
lazy from opval.engines.common.protocol import (
    DeviceMemory,
    Engine,
    EngineOptions,
    Kernel,
    NoneAccepted,
)
lazy from opval.errors import BadInput, DeviceLost, EngineUnavailable, LibraryError, Unsupported
lazy from opval.explore.spaces import register_space
lazy from opval.judge.interval import Interval
lazy from opval.judge.verify import verify
lazy from opval.numerics.arithmetic import IEEE, Accuracy, Arithmetic, Quantisation
lazy from opval.numerics.blocks import blocks
lazy from opval.numerics.buffer import Buffer
lazy from opval.numerics.draw import Draw, extremes, tiny_values
lazy from opval.numerics.formats import FORMATS, Array, Format
lazy from opval.numerics.layout import Layout, Shape, Tag
lazy from opval.ops.common.attributes import FusedCase, Operation, Quantity, Sum
lazy from opval.ops.common.case import Access, Case, Tensor, param, parse_case
lazy from opval.ops.common.functions import Function
lazy from opval.ops.common.passes import DirectedCase, Direction
lazy from opval.ops.common.text import (
    FLAG,
    FORMAT,
    SHAPE,
    TAG,
    Codec,
    one_of,
    per_tensor,
    shapes,
    whole_number,
)
lazy from opval.ops.common.windows import Window
lazy from opval.plugins.kernels import kernel
lazy from opval.plugins.register import register_driver, register_engine
lazy from opval.reference.common.bounded import Bounded
lazy from opval.reference.common.formula import Formula
lazy from opval.reference.common.trial import Expectation, Inputs, Reference, Trial
lazy from opval.registry import behaviour_test, case_test
lazy from opval.results import EngineInfo, Fill
lazy from opval.version import __version__ as __version__

__all__ = [
    "FLAG",
    "FORMAT",
    "FORMATS",
    "IEEE",
    "SHAPE",
    "TAG",
    "Access",
    "Accuracy",
    "Arithmetic",
    "Array",
    "BadInput",
    "Bounded",
    "Buffer",
    "Case",
    "Codec",
    "DeviceLost",
    "DeviceMemory",
    "DirectedCase",
    "Direction",
    "Draw",
    "Engine",
    "EngineInfo",
    "EngineOptions",
    "EngineUnavailable",
    "Expectation",
    "Fill",
    "Format",
    "Formula",
    "Function",
    "FusedCase",
    "Inputs",
    "Interval",
    "Kernel",
    "Layout",
    "LibraryError",
    "NoneAccepted",
    "Operation",
    "Quantisation",
    "Quantity",
    "Reference",
    "Shape",
    "Sum",
    "Tag",
    "Tensor",
    "Trial",
    "Unsupported",
    "Window",
    "addresses",
    "behaviour_test",
    "blocks",
    "capture_torch",
    "case_test",
    "extremes",
    "kernel",
    "one_of",
    "param",
    "parse_case",
    "per_tensor",
    "register_driver",
    "register_engine",
    "register_space",
    "shapes",
    "tiny_values",
    "verify",
    "whole_number",
]
