"""Describing a case's tensors to cuDNN."""

from collections.abc import Sequence
from ctypes import byref, c_float, c_int
from math import prod
from typing import Any

from opval.engines.cuda.api import CONSTANTS
from opval.engines.cuda.plan import At, Plan
from opval.errors import require
from opval.numerics.formats import BF16, F16, F32
from opval.numerics.layout import ANY, ROW_MAJOR, Layout, Shape, Tag
from opval.ops.common.windows import Window, reach

CHANNELS_LAST = Tag("axb")
ONE, ZERO = byref(c_float(1)), byref(c_float(0))
_TYPES = {F32: "FLOAT", F16: "HALF", BF16: "BFLOAT16"}
_DATA_ROLES = ("src", "dst", "diff_src", "diff_dst")


def integers(values: Sequence[int]) -> Any:
    require(max(values) < 2**31, "cuDNN's sizes have 32 bits")
    return (c_int * len(values))(*values)


def planar(shape: Shape) -> Shape:
    """With at least two spatial axes, as cuDNN needs."""
    return (*shape[:2], *[1] * (4 - len(shape)), *shape[2:])


def is_same(first: Layout, second: Layout) -> bool:
    axes = zip(first.shape, first.strides, second.strides, strict=True)
    return all(size == 1 or a == b for size, a, b in axes)


def geometry(window: Window) -> dict[str, Any]:
    """Each of a window's parameters as an array, and their length as `rank`."""
    pad = [before for before, _ in window.padding]
    axes = zip(window.image, pad, reach(window.kernel, window.dilation), window.stride, strict=True)
    places = tuple((size + 2 * before - span) // step + 1 for size, before, span, step in axes)
    require(places == window.places, "cuDNN pads both ends alike")
    given = {"kernel": window.kernel, "stride": window.stride, "dilation": window.dilation}
    extra = int(len(pad) == 1)
    arrays = {name: integers([1] * extra + list(values)) for name, values in given.items()}
    return arrays | {"pad": integers([0] * extra + pad), "rank": len(pad) + extra}


class Dnn:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.library = plan, plan.device.dnn
        self.roles = [role for role in _DATA_ROLES if role in plan.tensors]
        formats = {t.format for r, t in plan.tensors.items() if r in self.roles or "wei" in r}
        self.format = formats.pop()
        is_offered = self.format in _TYPES and not formats
        require(is_offered, "the cuda engine gives cuDNN only all f32, all f16 or all bf16")
        self.type = CONSTANTS[f"CUDNN_DATA_{_TYPES[self.format]}"]
        self.order = ROW_MAJOR

    def settle_order(self) -> None:
        """Find whether the images have their channels first or last."""
        tensors = self.plan.tensors
        given = {role: self.plan.layout(role) for role in self.roles if tensors[role].tag != ANY}
        orders = [ROW_MAJOR, CHANNELS_LAST]
        if not given and self.format is not F32:  # tensor cores want the channels last
            orders.reverse()
        orders = [o for o in orders if all(is_same(x, o.layout(x.shape)) for x in given.values())]
        require(orders, "the cuda engine gives cuDNN only images that are all abx or all axb")
        self.order = orders[0]
        for role in self.roles:
            self.plan.prefer(role, self.order)

    def descriptor(self, kind: str, setter: str, *arguments: Any) -> int:
        created = self.library.created(f"cudnnCreate{kind}Descriptor")
        handle = self.plan.owner.enter_context(created)
        getattr(self.library, f"cudnnSet{setter}Descriptor")(handle, *arguments)
        return handle

    def tensor(self, shape: Shape) -> int:
        return self._tensor(shape, self.order, self.type)

    def per_channel(self, shape: Shape) -> int:
        """One f32 for each channel of such an image."""
        vector = (1, shape[1], *[1] * (len(shape) - 2))
        return self._tensor(vector, ROW_MAJOR, CONSTANTS["CUDNN_DATA_FLOAT"])

    def _tensor(self, shape: Shape, order: Tag, type: int) -> int:
        require(prod(shape) < 2**31, "cuDNN takes fewer than 2^31 elements")
        shape = planar(shape)
        arrays = integers(shape), integers(order.layout(shape).strides)
        return self.descriptor("Tensor", "TensorNd", type, len(shape), *arrays)

    def operand(self, role: str) -> tuple[int, At]:
        return self.tensor(self.plan.tensors[role].shape), At(role)

    def call(self, name: str, *arguments: Any) -> None:
        self.plan.call(getattr(self.library, name), self.plan.device.dnn_handle, *arguments)
        if not self.plan.implementation.startswith("cudnn"):
            self.plan.implementation = name

    def relu(self, dst: tuple[int, At]) -> None:
        mode, nan = CONSTANTS["CUDNN_ACTIVATION_RELU"], CONSTANTS["CUDNN_PROPAGATE_NAN"]
        activation = self.descriptor("Activation", "Activation", mode, nan, 0)
        self.call("cudnnActivationForward", activation, ONE, *dst, ZERO, *dst)
