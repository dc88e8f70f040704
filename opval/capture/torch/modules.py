"""Which module of a model an operator runs for, in the forward and the backward pass."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from weakref import WeakKeyDictionary

from opval.engines.torch.library import torch


class Modules:
    """PyTorch's own ModuleTracker adds nodes to the graph, and gives a set, not the innermost."""

    def __init__(self) -> None:
        self._names = WeakKeyDictionary[torch.nn.Module, str]()
        self._stack: list[str] = []
        self._thread = get_ident()
        # Autograd numbers its nodes in order. From each of these numbers on, a module made them.
        self._starts, self._makers = [0], [""]

    @contextmanager
    def tracking(self) -> Iterator[None]:
        hooks = torch.nn.modules.module
        with (
            hooks.register_module_forward_pre_hook(self._enter),
            hooks.register_module_forward_hook(self._leave, always_call=True),
        ):
            yield

    @property
    def current(self) -> str:
        if self._stack:
            return self._stack[-1]
        if (node := torch._C._current_autograd_node()) is None:
            return ""
        if hasattr(node, "variable"):  # it adds up a parameter's gradients, and has no number
            return "(backward)"
        maker = self._makers[bisect_right(self._starts, node._sequence_nr()) - 1]
        return f"{maker} (backward)".lstrip()

    def _enter(self, module: torch.nn.Module, *_: object) -> None:
        if get_ident() != self._thread:
            return
        if module not in self._names:
            root = ".".join([*self._stack[-1:], type(module).__name__])
            for name, part in module.named_modules(prefix=root):
                self._names.setdefault(part, name)
        self._stack.append(self._names[module])
        self._mark()

    def _leave(self, *_: object) -> None:
        if get_ident() == self._thread and self._stack:
            self._stack.pop()
            self._mark()

    def _mark(self) -> None:
        if (number := torch._C._autograd._get_sequence_nr()) != self._starts[-1]:
            self._starts.append(number)
            self._makers.append("")
        self._makers[-1] = self._stack[-1] if self._stack else ""
