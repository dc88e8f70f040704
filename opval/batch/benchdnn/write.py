"""From a case to the benchdnn line that comes nearest to it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from opval.batch.benchdnn.drivers import modelled
from opval.batch.benchdnn.expand import expand
from opval.batch.benchdnn.script import Script
from opval.errors import BadInput
from opval.numerics.layout import ANY
from opval.ops.common.attributes import FusedCase, Operation, Quantity, Sum, mask_bits
from opval.ops.common.benchdnn import Driver
from opval.ops.common.benchdnn.problems import Entries
from opval.ops.common.case import Case, Tensor, parse_case
from opval.ops.common.passes import DirectedCase
from opval.ops.common.products import ProductCase
from opval.ops.common.text import show_f32, show_shape
from opval.ops.reduction import NORMS, Reduction
from opval.ops.rnn import Rnn

_DIRECTIONS = {
    "fwd": "FWD_I",
    "fwd_train": "FWD_D",
    "bwd_data": "BWD_D",
    "bwd_weights": "BWD_W",
    "bwd": "BWD_DW",
}
# benchdnn's options and entries that hold a parameter's own text.
_PARAMETERS = {
    **{
        name: name
        for name in ("alg", "group", "p", "eps", "inplace", "flags", "alpha", "beta", "k")
    },
    **{
        "bia-dt": "bias",
        "attr-fpmath": "fpmath",
        "ss_dt": "param_dtype",
        "stat_tag": "stat_layout",
    },
    **{"scales": "weights", "runtime-dim-mask": "runtime", "ls": "size", "g": "groups"},
}
_MASKS = {
    0: "common",
    1: "per_dim_0",
    2: "per_dim_1",
    3: "per_dim_01",
    4: "per_dim_2",
    8: "per_dim_3",
}
# Their texts may differ for one problem, and any real difference shows in the tensors.
_SEEN_IN_TENSORS = {"layout", "stat_layout", "bias", "pad_end", "scales", "zero_points"}


class Line(NamedTuple):
    text: str  # its arguments
    differences: list[str]  # the parameters and tensors that it cannot give as the case has them


def benchdnn_line(case: Case) -> Line | None:
    """None if benchdnn has no such problem. The line is read back, to see what it has lost."""
    if case.driver == "cast":  # which oneDNN does with a reorder
        kept = (f"{key}={case.texts[key]}" for key in ("shape", "dtype", "layout"))
        try:
            case = parse_case(" ".join(["reorder", *kept]))
        except BadInput:
            return None
    if not (model := modelled(case.driver)):
        return None
    if not isinstance(case, FusedCase):
        return None
    own = _rnn_options(case) if isinstance(case, Rnn) else _own_options(case, model)
    options = {**own, **_attributes(case)}
    words = [f"--{k}={v}" for k, v in options.items() if v != model.defaults.get(k, v)]
    text = shlex.join([f"--{case.driver}", *words, _problem(case, model)])
    try:
        (script := Script()).read_line(text)
        (read,) = expand(script)
    except BadInput:
        return None
    return Line(text, sorted(_differences(case, read[1]))) if isinstance(read, tuple) else None


def _differences(case: Case, other: Case) -> Iterator[str]:
    idle = {"p", "eps"} if isinstance(case, Reduction) and case.alg not in NORMS else set()
    for key in case.texts.keys() - Case.parameters().keys() - _SEEN_IN_TENSORS - idle:
        if case.texts[key] != other.texts[key]:
            yield key
    first = next(iter(case.tensors.values()))
    for role, own in case.tensors.items():
        theirs = other.tensors.get(role)
        # Where benchdnn has no tag for a tensor, the library makes it like the first.
        if theirs and theirs.tag == ANY and own.tag == first.tag:
            theirs = theirs._replace(tag=own.tag)
        if not theirs or (own.format, own.layout) != (theirs.format, theirs.layout):
            yield role


def _main_tensors(case: FusedCase) -> tuple[list[Tensor], Tensor]:
    """The sources, weights among them, and dst, as the forward pass has them."""
    operands = case.operands()
    is_fused = case.driver == "bnorm"  # whose src1 is an addend
    sources = [t for role, t in operands.items() if re.fullmatch(r"src\d*|wei", role)]
    return sources[:1] if is_fused else sources, operands["dst"]


def _own_options(case: Any, model: Driver) -> dict[str, str]:
    known, texts = model.options, case.texts
    found = {
        o: texts[p] for o, p in _PARAMETERS.items() if o in known and texts.get(p, "none") != "none"
    }
    sources, dst = _main_tensors(case)
    types, tags = [str(t.format) for t in sources], [_tag(t) for t in sources]
    strides = [show_shape(t.layout.strides) * _has_strides(t) for t in (*sources, dst)]
    is_product = isinstance(case, ProductCase)
    found |= {
        "dt": texts["dtype"],
        "sdt": types[0] if case.driver == "concat" else ":".join(types),
        "ddt": str(dst.format),
        "tag": f"{tags[0]}:{_tag(dst)}" if ":" in model.defaults.get("tag", "") else tags[0],
        "stag": tags[0] if is_product else ":".join(tags),
        "wtag": tags[-1],
        "dtag": _tag(dst),
    }
    if any(strides) and known.keys() >= {"strides", "stag"}:
        found["strides"] = ":".join(strides)
        names = ["stag", "wtag", "dtag"] if is_product else ["stag", "dtag"]
        # Beside strides, a tag must stay at its default.
        usual = ":".join(model.defaults[name] for name in names).split(":")
        given = [*tags, _tag(dst)]
        *tags, found["dtag"] = (
            u if s else g for u, s, g in zip(usual, strides, given, strict=True)
        )
        found |= {"stag": tags[0] if is_product else ":".join(tags), "wtag": tags[-1]}
    if isinstance(case, DirectedCase):
        found["dir"] = _DIRECTIONS[case.dir]
    if "axis" in texts:
        found["axis"] = str(int(texts["axis"]) % len(dst.shape))
    if case.driver == "eltwise":
        alg = case.alg
        found |= {"alg": alg.name + "_dst" * case.use_dst}
        found |= {"alpha": show_f32(alg.alpha), "beta": show_f32(alg.beta)}
    if case.driver == "matmul":
        rank = len(dst.shape)
        found["bia_mask"] = str(mask_bits(case.bias_mask, rank, (rank - 1,))) if case.bias else "2"
        found["runtime_dims_masks"] = ":".join(map(str, case.runtime)) * any(case.runtime)
    if is_product and case.decompresses:
        src = case.dtype[0]
        found["attr-fpmath"] = f"{src if src.bits == 16 else case.fpmath}:true"
    if texts.get("relaxed") == "true":
        found["attr-acc-mode"] = "relaxed"
    return {name: text for name, text in found.items() if name in known}


def _rnn_options(case: Rnn) -> dict[str, str]:
    src, state, _, dst = case.dtype
    plain = str(src) + "f32" * (case.cell_dtype is not src)
    name = "rnn" if case.cell == "vanilla" else case.cell
    return {
        "prop": _DIRECTIONS[case.dir],
        "cfg": f"{state}{src}{state}{dst}" if case.is_quantized else plain,
        "tag": ":".join(map(str, case.layout)),
        "alg": "vanilla_" * (not name.startswith("lbr")) + name,
        "activation": case.activation if case.cell == "vanilla" else "undef",
        "direction": case.direction,
        "with-peephole": case.texts["peephole"],
        "with-projection": str(case.projection > 0).lower(),
        "trivial-strides": str(not case.gap).lower(),
        "flags": "O" * (case.is_backward and not case.accumulate),
        "attr-fpmath": case.fpmath,
        **dict(zip(("scaling", "scaling-proj"), case.wei_scales, strict=True)),
    }


def _has_strides(tensor: Tensor) -> bool:
    return "+" in tensor.tag.text or tensor.tag.text[0].isdigit()


def _tag(tensor: Tensor) -> str:
    """For strides, the order of the axes."""
    if not _has_strides(tensor):
        return (
            tensor.tag.text
            if tensor.tag.text in ("any", "abx", "axb")
            else tensor.tag.spelled_out(len(tensor.shape))
        )
    order = sorted(range(len(tensor.shape)), key=lambda axis: -tensor.layout.strides[axis])
    return "".join(chr(ord("a") + axis) for axis in order)


def _attributes(case: FusedCase) -> dict[str, str]:
    seed = case.texts.get("stochastic", "none")
    return {
        "cpu-isa-hints": "prefer_ymm" if case.prefer_ymm else "none",
        "attr-rounding-mode": "" if seed == "none" else f"dst:stochastic:{seed}",
        "attr-deterministic": case.texts.get("deterministic", "false"),
        "attr-scales": "+".join(_quantity(case, each, "0.5") for each in case.scales),
        "attr-zero-points": "+".join(_quantity(case, each, "1") for each in case.zero_points),
        "attr-post-ops": "+".join(_post_op(case, at) for at in range(len(case.post_ops))),
    }


def _policy(case: FusedCase, mask: str | int, role: str) -> str:
    if isinstance(mask, str):
        return {"host": "host_scalar", "full": "per_tensor"}.get(mask, mask)
    rank = len(case.tensors[role].shape)
    return (
        "per_ocic" if case.takes_groups and mask == 3 << rank - 2 else _MASKS.get(mask, str(mask))
    )


def _quantity(case: FusedCase, quantity: Quantity, usual: str) -> str:
    """benchdnn needs the value of a single one, where a fill may draw its own."""
    role = (
        re.sub("^src0$", "src", quantity.role) if case.driver != "concat" else f"m{quantity.role}"
    )
    fields = [role, _policy(case, quantity.mask, quantity.role)]
    if quantity.mask in ("common", "host"):
        fields.append(usual if quantity.value is None else show_f32(quantity.value))
    if quantity.format or quantity.groups:
        fields.append(str(quantity.format or ("f32" if quantity in case.scales else "s32")))
    return ":".join([*fields, *[show_shape(quantity.groups)] * bool(quantity.groups)])


def _post_op(case: FusedCase, position: int) -> str:
    step = case.post_ops[position]
    if isinstance(step, Sum):
        return str(step)
    if not isinstance(step, Operation):
        return f"{step.name}:{show_f32(step.alpha)}:{show_f32(step.beta)}".removesuffix(
            ":0"
        ).removesuffix(":0")
    rank = len(case.tensors["dst"].shape)
    bits = mask_bits(step.mask, rank, case.channel_axes("dst", rank))
    if step.name == "prelu":
        return f"prelu:{'per_tensor' if step.mask == 'full' else _MASKS.get(bits, bits)}"
    return f"{step.name}:{step.format}:{bits}:{_tag(case.tensors[f'post{position}'])}"


def _problem(case: Any, model: Driver) -> str:
    if not isinstance(model.problem, Entries):
        return str(case.texts["shape"])
    if isinstance(case, Rnn):
        (steps, batch, channels), out = case.shape, case.output_channels
        sizes = f"sic{case.state_channels or out}slc{channels}dhc{case.hidden_channels}dic{out}"
        return f"l{case.layers}t{steps}mb{batch}{sizes}"
    (src, *_), dst = _main_tensors(case)
    single = {"mb": src.shape[0], "ic": src.shape[1], "oc": dst.shape[1]}
    single |= {name: case.texts[key] for name, key in _PARAMETERS.items() if key in case.texts}
    if not getattr(case, "is_grouped", True):
        del single["g"]
    spatial: dict[str, Sequence[int]] = {"i*": src.shape[2:], "o*": dst.shape[2:]}
    if "k*" in (names := model.problem.names.replace("!", "").split()):
        window = case.window
        spatial |= {"k*": window.kernel, "s*": case.stride, "p*": [p for p, _ in window.padding]}
        spatial["d*"] = [each - 1 for each in window.dilation] * (max(window.dilation) > 1)
    parts = []
    for name in names:
        if name in spatial:
            axes = "dhw"[3 - len(spatial[name]) :]
            parts += [f"{name[0]}{a}{size}" for a, size in zip(axes, spatial[name], strict=False)]
        elif name in single:
            parts.append(f"{name}{single[name]}")
    return "".join(parts)
