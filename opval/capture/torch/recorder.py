"""A dispatch mode that turns each operator that PyTorch runs into cases."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from math import prod
from types import SimpleNamespace
from typing import Any

from opval.capture.torch import elements, layers  # noqa: F401  They fill TRANSLATIONS.
from opval.capture.torch.draft import TRANSLATIONS, Draft, unexpanded
from opval.capture.torch.modules import Modules
from opval.capture.torch.values import Values
from opval.capture.workload import Workload
from opval.engines.torch.library import Tensor, TorchDispatchMode, torch, tree_leaves
from opval.errors import BadInput, Unsupported, require
from opval.ops.common.case import Case, parse_case

# Operators that only make, move or look at elements. Views and random numbers are told by schema.
_NO_ARITHMETIC = frozenset(
    """
    _local_scalar_dense _unsafe_index _unsafe_view alias_copy arange as_strided_scatter
    channel_shuffle clone constant_pad_nd diagonal_backward empty empty_like empty_strided equal eye
    fill flip full full_like im2col index index_copy is_same_size isinf isnan lift_fresh_copy
    linspace masked_select new_empty new_empty_strided new_full new_ones new_zeros nonzero ones
    ones_like pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d repeat
    replication_pad1d replication_pad2d resize roll scalar_tensor select_backward select_scatter set
    slice_backward slice_scatter stack tril triu unsafe_split unsafe_split_with_sizes zero zeros
    zeros_like
    """.split()  # noqa: SIM905
)
# Their kernels call other operators, and those are recorded.
_WHOLE_LAYERS = ("aten::_transformer_encoder_layer_fwd", "aten::_native_multi_head_attention")
# How many calls of one case by one module keep their values, so that a long loop adds no more.
_KEPT_CALLS = 4
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_ZERO_STRIDE = re.compile(r"\b(\d+x)*0(x\d+)*\b")
_parse = lru_cache(4096)(parse_case)


class Recorder(TorchDispatchMode):
    def __init__(self, workload: Workload, modules: Modules, values: Values | None) -> None:
        super().__init__()  # type: ignore[no-untyped-call, unused-ignore]
        self._workload, self._modules, self._values = workload, modules, values
        self._kept: dict[tuple[str, Case], list[Case]] = {}
        self._process = os.getpid()
        self.others = Counter[str]()  # the calls that do no arithmetic

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if os.getpid() != self._process:  # a data loader's worker
            return func(*args, **kwargs)
        if _is_composite(func):  # which autograd would have taken apart, but for inference mode
            with self:
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        if func.name() in _WHOLE_LAYERS and _is_plain(args[0]):
            with self:
                key = torch._C._dispatch_key_for_device(args[0].device.type)
                return func._op_dk(getattr(torch._C.DispatchKey, key), *args, **kwargs)
        if not func._schema.returns or torch.Tag.inplace in func.tags:
            self._record(
                func, args, kwargs, args[0] if args else None
            )  # while its input is still there
            return func(*args, **kwargs)
        result = func(*args, **kwargs)
        self._record(func, args, kwargs, result)
        return result

    def _record(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any], result: Any) -> None:
        full_name = func._schema.name.removeprefix("aten::")
        name = full_name.removesuffix("_").removeprefix("_foreach_")
        tensors = [it for it in tree_leaves((args, kwargs, result)) if isinstance(it, Tensor)]
        if not _computes(func, name, tensors):
            self.others[full_name] += 1
            return
        try:
            require(name in TRANSLATIONS, "no driver has it")
            require(
                all(map(_is_plain, tensors)), "on sparse, nested, quantised or subclassed tensors"
            )
            given = _by_name(func, args, kwargs) | {"operator": name, "result": result}
            calls = _one_by_one(given) if full_name.startswith("_foreach_") else [given]
            with torch.no_grad(), torch.device("cpu"):
                drafts = [
                    (_case_of(draft), draft)
                    for call in calls
                    for draft in TRANSLATIONS[name](SimpleNamespace(call))
                ]
                caller = self._modules.current
                cases = [self._with_values(caller, *each) for each in drafts]
        except (BadInput, Unsupported) as error:
            self._workload.uncovered[f"{full_name}: {error}"] += 1
            return
        except (RuntimeError, LookupError, AttributeError, TypeError, ValueError) as error:
            # A form of the operator that we have not foreseen must not end the user's program.
            self._workload.uncovered[f"{full_name}: opval cannot read it ({error!r:.100})"] += 1
            return
        for case in cases:
            self._workload.add(case, caller)
        if cases:
            self._workload.further_cases += len(cases) - 1
        else:
            self.others[full_name] += 1

    def _with_values(self, caller: str, case: Case, draft: Draft) -> Case:
        if not self._values or case.is_empty:
            return case
        kept = self._kept.setdefault((caller, case), [])
        if len(kept) < _KEPT_CALLS:
            kept.append(self._values.keep(case, draft.inputs))
        return kept[-1]


def _case_of(draft: Draft) -> Case:
    """A stride of 0 may not fit, since a tensor and its gradient share a layout in a case."""
    with suppress(BadInput):
        case = _parse(draft.text)
        if not case.has_zero_strides or all(
            isinstance(source := draft.inputs.get(role), Tensor)
            and unexpanded(source).numel() == prod(tensor.layout.stored_shape)
            for role, tensor in case.tensors.items()
            if tensor.layout.is_broadcast
        ):
            return case
    return _parse(re.sub(r"(?<=layout=)\S+", lambda it: _ZERO_STRIDE.sub("abx", it[0]), draft.text))


@cache
def _is_composite(func: Any) -> bool:
    keys, has_kernel = torch._C.DispatchKey, torch._C._dispatch_has_kernel_for_dispatch_key
    return (
        torch._C._dispatch_has_kernel(func.name())
        and has_kernel(func.name(), _COMPOSITE)
        and func.name() != "aten::_fused_rms_norm"
        and not has_kernel(func.name(), keys.CPU)
    )


def _computes(func: Any, name: str, tensors: Sequence[Tensor]) -> bool:
    is_random = torch.Tag.nondeterministic_seeded in func.tags and "attention" not in name
    is_random &= name not in ("native_dropout", "mkldnn_rnn_layer", "_cudnn_rnn")
    if func.is_view or torch.Tag.inplace_view in func.tags or is_random or name in _NO_ARITHMETIC:
        return False
    if any(tensor.is_meta for tensor in tensors):
        return False
    # Positions, counters and masks are bookkeeping.
    return any(t.dtype not in (torch.int64, torch.int32, torch.bool) for t in tensors)


def _is_plain(tensor: Tensor) -> bool:
    is_subclass = type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__
    is_special = tensor.is_nested or tensor.is_quantized or is_subclass
    return tensor.layout is torch.strided and not is_special


def _by_name(func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    declared = func._schema.arguments
    given = {each.name: value for each, value in zip(declared, args, strict=False)}
    return {each.name: each.default_value for each in declared} | given | kwargs


def _one_by_one(given: dict[str, Any]) -> list[dict[str, Any]]:
    """An optimiser's operator on lists of tensors, as a call for each."""
    key = "value" if "tensor1" in given else "other"
    given = {key if name in ("scalar", "scalars") else name: it for name, it in given.items()}
    lists = {name: it for name, it in given.items() if isinstance(it, list | tuple)}
    if "tensor1" in given and isinstance(given["value"], Tensor):
        lists["value"] = given["value"].tolist()
    return [given | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
