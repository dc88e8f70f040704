"""The `when` of a known failure: a condition on a case's tensors, in a small part of Python."""

import ast
from collections.abc import Callable, Collection
from functools import lru_cache
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any, NamedTuple

from opval.errors import BadInput, unknown
from opval.known.budget import Budget, metered
from opval.numerics.layout import ROW_MAJOR, Layout, Shape, Tag
from opval.ops.common.attributes import FusedCase, Operation
from opval.ops.common.case import Case, Tensor

type When = Callable[[Case], bool]

_FUNCTIONS = ("all", "any", "len", "max", "min", "prod", "range", "sum")
# A list may come from anyone. With these alone it can reach nothing but the facts below.
_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Tuple, ast.Name, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop, ast.UnaryOp, ast.Not, ast.USub, ast.IfExp),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Call, ast.expr_context),
    *(ast.GeneratorExp, ast.comprehension),
)


class Facts(NamedTuple):
    """What a condition can ask of a tensor."""

    shape: Shape
    size: int
    dtype: str
    tag: str
    strides: Shape
    blocks: tuple[tuple[int, int], ...]
    padded: bool
    gaps: bool
    axes: str  # those longer than 1
    order: str  # the same, outermost first
    placement: object  # equal for two tensors of one shape if each element has the same offset
    row_major: bool
    channels_last: bool
    plain: bool  # row-major, down to the strides of its axes of 1
    op: str  # of a post-op's operand


def _placement(layout: Layout) -> object:
    """The stride of each axis and block that has more than one element."""
    return tuple(stride for n, stride in zip(*layout.split, strict=True) if n > 1)


def _facts(tensor: Tensor, op: str) -> Facts:
    shape, tag, layout = tensor.shape, tensor.tag, tensor.layout
    strides = {ascii_lowercase[at]: layout.strides[at] for at, n in enumerate(shape) if n > 1}
    return Facts(
        shape=shape,
        size=tensor.size,
        dtype=tensor.format.name,
        tag=tag.spelled_out(len(shape)) if tag.text[0].isalpha() else tag.text,
        strides=layout.strides,
        blocks=layout.blocks,
        padded=layout.padded_shape != shape,
        gaps=layout.has_gaps,
        axes="".join(strides),
        order="".join(sorted(strides, key=lambda axis: -strides[axis])),
        placement=_placement(layout),
        row_major=_placement(layout) == _placement(ROW_MAJOR.layout(shape)),
        channels_last=_placement(layout) == _placement(Tag("axb").layout(shape)),
        plain=layout == ROW_MAJOR.layout(shape),
        op=op,
    )


def _is_numeric(value: object) -> bool:
    if isinstance(value, tuple):
        return bool(value) and all(map(_is_numeric, value))
    return isinstance(value, int | float)


@lru_cache(1)
def _names(case: Case) -> dict[str, Any]:
    steps = enumerate(case.post_ops if isinstance(case, FusedCase) else ())
    ops = {f"post{at}": step.name for at, step in steps if isinstance(step, Operation)}
    tensors = {role: _facts(tensor, ops.get(role, "")) for role, tensor in case.tensors.items()}
    numbers = {key: value for key in case.texts if _is_numeric(value := getattr(case, key))}
    return {
        **tensors,
        "case": SimpleNamespace(**case.texts | numbers),
        "operands": tuple(tensors[role] for role in ops),
        "__builtins__": {},
    }


def _check(node: ast.AST, parameters: Collection[str]) -> None:
    match node:
        case ast.Attribute(value=ast.Name(id="case"), attr=key):
            if key not in parameters:
                raise unknown("parameter", key, parameters)
        case ast.Attribute(attr=fact) if fact not in Facts._fields:
            raise unknown("fact of a tensor", fact, Facts._fields)
        case ast.Call(func=function) if (name := ast.unparse(function)) not in _FUNCTIONS:
            raise unknown("function", name, _FUNCTIONS)
        case _ if not isinstance(node, _SYNTAX):
            raise BadInput(f"'when' cannot hold {ast.unparse(node) or type(node).__name__!r}")


def parse_when(text: str, parameters: Collection[str]) -> When:
    text = " ".join(text.split())
    try:
        tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            _check(node, parameters)
        code = compile(metered(tree), "when", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise BadInput(f"'when' is not an expression: {getattr(error, 'msg', error)}") from None

    def holds(case: Case) -> bool:
        try:
            return bool(eval(code, _names(case) | Budget().functions))
        except NameError, IndexError:  # this case has no such tensor or axis
            return False
        except (ArithmeticError, AttributeError, MemoryError, TypeError, ValueError) as error:
            raise BadInput(f"the known failures' 'when: {text}' fails on {case}: {error}") from None

    return holds
