"""A limit on the work of a `when`, which runs in the runner, where nothing could interrupt it."""

import ast
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

MOST_STEPS = 100_000


class _Metered(ast.NodeTransformer):
    """Whatever makes a larger value, or loops, goes through the budget."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mult | ast.Mod):
            return _call(f"<{type(node.op).__name__}>", node.left, node.right)
        return _call("<spend>", node)

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        self.generic_visit(node)
        return _call("<spend>", node) if isinstance(node.ctx, ast.Load) else node

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        node.ifs.insert(0, _call("<spend>", ast.Constant(1)))
        return node


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments))


def metered(tree: ast.Expression) -> ast.Expression:
    return ast.fix_missing_locations(_Metered().visit(tree))


class Budget:
    """For one evaluation of a `metered` expression."""

    def __init__(self) -> None:
        self._left = MOST_STEPS

    @property
    def functions(self) -> dict[str, Callable[..., object]]:
        return {
            **{each.__name__: each for each in (all, any, len, max, min)},
            "range": lambda *bounds: self._spend(range(*bounds)),
            "sum": lambda terms, start=0: reduce(lambda a, b: self._spend(a + b), terms, start),
            "prod": self._prod,
            "<spend>": self._spend,
            "<Mult>": self._times,
            "<Mod>": _remainder,
        }

    def _charge(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise ValueError(f"it takes more than {MOST_STEPS:,} steps")

    def _spend[T](self, value: T) -> T:
        """In proportion to its size."""
        if isinstance(value, int):
            self._charge(1 + value.bit_length() // 64)
        elif isinstance(value, str | bytes | range):
            self._charge(1 + len(value))
        elif isinstance(value, tuple):
            self._charge(1)
            for item in value:
                self._charge(1)
                self._spend(item)
        return value

    def _times(self, left: Any, right: Any) -> Any:
        for repeated, count in ((left, right), (right, left)):
            if isinstance(repeated, str | bytes | tuple):
                self._charge(max(0, len(repeated) * count))
        return self._spend(left * right)

    def _prod(self, factors: Iterable[Any]) -> Any:
        return reduce(self._times, factors, 1)


def _remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str | bytes):
        raise TypeError("% is for numbers")
    return left % right
