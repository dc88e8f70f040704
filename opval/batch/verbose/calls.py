"""From a logged call to a case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from opval.batch.benchdnn.drivers import modelled, read_problem
from opval.batch.verbose.descriptors import Descriptor, read_descriptors
from opval.batch.verbose.log import Log
from opval.errors import BadInput
from opval.ops.common.attributes import FusedCase, mask_bits
from opval.ops.common.benchdnn import Frame, Values, attributes, values
from opval.ops.common.benchdnn.skips import Skip, not_modelled
from opval.ops.common.case import Case
from opval.ops.common.products import seed_of_rounding
from opval.ops.common.text import whole_number
from opval.registry import drivers

# Where oneDNN's name for a primitive is not benchdnn's.
_DRIVERS = {
    "batch_normalization": "bnorm",
    "convolution": "conv",
    "deconvolution": "deconv",
    "group_normalization": "gnorm",
    "inner_product": "ip",
    "layer_normalization": "lnorm",
    "pooling": "pool",
    "softmax_v2": "softmax",
}
_DIRECTIONS = {
    "undef": "fwd",
    "forward_inference": "fwd",
    "forward_training": "fwd_train",
    "backward_data": "bwd_data",
    "backward_weights": "bwd_weights",
    "backward": "bwd",
}
_ALGORITHMS = {"lrn_across_channels": "across", "lrn_within_channel": "within"}
_PRODUCTS = "conv", "deconv", "ip", "matmul"
# benchdnn has defaults of its own for these, and a log does not have them.
_NOT_LOGGED = "eps", "alpha", "k"


class Logged(NamedTuple):
    text: str
    calls: int
    implementation: str
    case: Case | None
    reason: str = ""  # why there is no case


def logged_cases(log: Log) -> Iterator[Logged]:
    for text, count in log.calls.items():
        fields = text.split(",")
        implementation = "".join(fields[2:3])
        try:
            yield Logged(text, count, implementation, _case(fields))
        except Skip as skip:
            yield Logged(text, count, implementation, None, str(skip))
        except BadInput as error:
            yield Logged(text, count, implementation, None, f"opval has no such case: {error}")


@dataclass
class _Call:
    driver: str
    descriptors: list[Descriptor]
    attributes: dict[str, str]
    details: dict[str, str]  # the auxiliary field
    frame: Frame

    def all(self, *names: str) -> list[Descriptor]:
        return [each for each in self.descriptors if each.name in names]

    def one(self, *names: str) -> Descriptor:
        """By the first of the names that the call has."""
        for name in names:
            if found := self.all(name):
                return found[0]
        raise BadInput(f"the line has no {names[0]}")

    def detail(self, name: str) -> str:
        if name not in self.details:
            raise BadInput(f"the line has no {name}")
        return self.details[name]


def _case(fields: list[str]) -> Case:
    kind = "".join(fields[1:2])
    if kind and not (model := modelled(driver := _DRIVERS.get(kind, kind))):
        raise not_modelled(f"oneDNN's {kind} calls")
    if len(fields) < 8 or not kind or fields[3] not in _DIRECTIONS:
        raise BadInput("the line is cut short or mixed with other output")
    assert model
    _, _, _, propagation, descriptors, attribute_text, details, problem = fields
    if "*" in problem:
        raise not_modelled("a call whose log lacks its sizes or strides")
    if driver in ("matmul", "binary"):  # a third is an older release's dst, or a condition
        problem = ":".join(problem.split(":")[:2])
    given = _pairs(details)
    sizes = read_problem(driver, problem.strip())
    call = _Call(driver, read_descriptors(descriptors), _pairs(attribute_text), given, sizes.frame)
    texts = {key: text for key, text in sizes.values.items() if key not in _NOT_LOGGED}
    if "dir" in drivers[driver].parameters():
        texts["dir"] = _DIRECTIONS[propagation]
    if driver == "rnn":
        texts |= _recurrent(call, is_backward=propagation == "backward")
    else:
        texts |= _product(call) if driver in _PRODUCTS else _tensors(call)
        if "alg" in given and "alg" in model.options:
            texts["alg"] = model.options["alg"].read(_ALGORITHMS.get(given["alg"], given["alg"]))
        texts |= _details(call, texts)
    return _with_attributes(call, texts)


def _pairs(text: str) -> dict[str, str]:
    return dict(word.partition(":")[::2] for word in text.split())


def _product(call: _Call) -> Values:
    main = [call.one(name) for name in ("src", "wei", "dst")]
    found = {
        "dtype": ":".join(each.type for each in main),
        "layout": ":".join(each.asked_layout for each in main),
    }
    for bias in call.all("bia"):
        found["bias"] = bias.type
        if bias.mask:
            rank = call.frame.rank
            found["bias_mask"] = attributes.mask_text(_number(bias.mask), rank, 1 << rank - 1)
    return found


def _tensors(call: _Call) -> Values:
    """A case gives each gradient the type and layout of its tensor."""
    src = call.one("src", "data")
    for gradient, name in [
        ("diff", "data"),
        ("diff_src", "src"),
        ("diff_dst", "dst"),
        ("diff_wei", "wei"),
    ]:
        for own, other in zip(call.all(gradient), call.all(name), strict=False):
            if (own.type, own.layout) != (other.type, other.layout):
                raise not_modelled("a gradient whose type or layout is not its tensor's")
    main = [*call.all("src", "data"), *call.all("wei"), call.one("dst", src.name)]
    if call.driver == "binary" and len(main) == 4 and main.pop(2).layout != src.layout:
        raise not_modelled("a condition in another layout than src0")
    found = {
        "dtype": ":".join(each.type for each in main),
        "layout": ":".join(each.layout for each in main),
    }
    if any(each.has_extra for each in main):
        masks = dict(re.findall(r":(s8m|zpm)(\d+)", main[-1].extra))
        if src.has_extra or not masks or re.sub(r":(s8m|zpm)\d+", "", main[-1].extra):
            raise not_modelled("a reorder of weights that are halved or packed for one kernel")
        found |= {"s8s8_comp": masks.get("s8m", "0"), "zp_comp": masks.get("zpm", "0")}
    return found


def _details(call: _Call, texts: Values) -> Values:
    driver, given = call.driver, call.details
    found: Values = {key: given[key] for key in ("axis", "group", "p", "eps") if key in given}
    for name in given.keys() & {"runtime_dims_masks", "runtime-dim-mask"}:
        found["runtime"] = given[name]
    if driver.endswith("norm"):
        found["flags"] = call.detail("flags") or "none"
    if driver == "lnorm":
        for statistics in call.all("stats"):
            found["stat_layout"] = statistics.layout
        for parameter in call.all("scale", "shift"):
            found["param_dtype"] = parameter.type
    elif driver == "eltwise":
        name = texts.get("alg") or call.detail("alg")
        found["alg"] = values.function_text(name, call.detail("alpha"), call.detail("beta"))
        found["use_dst"] = str(name.endswith("_dst"))
    elif driver == "sum":
        found["weights"] = ":".join("1" for _ in call.all("src"))
    return found


def _recurrent(call: _Call, is_backward: bool) -> Values:
    (hidden, out), src, dst = call.frame.detail, call.one("src_layer"), call.one("dst_layer")
    wei, state = call.one("wei_layer"), call.one("src_iter", "dst_iter", "src_layer")
    has_initial, has_final = (bool(call.all(name)) for name in ("src_iter", "dst_iter"))
    found = {
        "cell": call.detail("alg").removeprefix("vanilla_").replace("rnn", "vanilla"),
        "direction": call.detail("direction").partition("_")[2],
        "dtype": ":".join(each.type for each in (src, state, wei, dst)),
        "layout": ":".join(each.asked_layout for each in (src, wei, dst)),
        "bias": "".join(each.type for each in call.all("bias")) or "none",
        "states": ("none", "final", "initial", "both")[2 * has_initial + has_final],
        "peephole": str(bool(call.all("wei_peephole"))),
        "projection": str(out * (bool(call.all("wei_proj")) or out != hidden)),
        "accumulate": str(is_backward and "O" not in call.details.get("flags", "")),
    }
    if found["cell"] == "vanilla":
        found["activation"] = call.detail("activation").removeprefix("eltwise_")
    if text := call.attributes.pop("rnn_data_qparams", ""):
        found["data_scale"], _, found["data_shift"] = text.removesuffix(";").partition(":")
    return found


def _with_attributes(call: _Call, texts: Values) -> Case:
    kind, given = drivers[call.driver], dict(call.attributes)

    def made(texts: Values) -> Any:
        return kind.from_values({key: kind.parse_value(key, text) for key, text in texts.items()})

    plain: FusedCase = made(texts)
    # A program's default mode is logged for every primitive, and only products heed it.
    if (mode := given.pop("attr-fpmath", "")) and "fpmath" in plain.texts:
        src, wei = call.one("src", "src_layer").type, call.one("wei", "wei_layer").type
        texts["fpmath"] = attributes.math_mode_text(attributes.math_mode(mode), src, wei)
    if given.get("attr-acc-mode") == "relaxed" and "relaxed" in plain.texts:
        texts["relaxed"] = str(bool(given.pop("attr-acc-mode")))
    if text := given.pop("attr-post-ops", ""):
        dst_type, is_open = str(plain.result_format), "runtime" in plain.given
        texts["post_ops"] = attributes.post_ops_text(text, call.frame, dst_type, is_open)
    for name, key in [("attr-scales", "scales"), ("attr-zero-points", "zero_points")]:
        if text := given.pop(name, ""):
            texts[key] = "+".join(_quantity(plain, item) for item in text.split("+"))
    if given.pop("attr-deterministic", "") and "deterministic" in plain.texts:
        texts["deterministic"] = "true"
    if "stochastic" in plain.texts:
        texts["stochastic"] = seed_of_rounding(given.pop("attr-rounding-mode", ""))
    given.pop("attr-scratchpad", "")  # the binding always passes its own, to guard it
    if given:
        raise not_modelled(next(iter(given)))
    case: Case = made(texts)
    return case


def _quantity(case: FusedCase, item: str) -> str:
    """From `ARG:MASK[:TYPE[:GROUPS]][:host_scalar]`. A log has no values, so fills draw them."""
    role, bits, *rest = item.split(":") if ":" in item else (item, "")
    role = role.removeprefix("m")
    role = role if role in case.tensors else role.removesuffix("0")
    if role not in case.tensors:
        raise not_modelled(f"a scale or zero point of {role}")
    rank = len(case.tensors[role].shape)
    channels = mask_bits("per_oc", rank, case.channel_axes(role, rank))
    mask = "host" if "host_scalar" in rest else attributes.mask_text(_number(bits), rank, channels)
    return ":".join([role, mask, *(field for field in rest if field != "host_scalar")])


def _number(text: str) -> int:
    return whole_number(0, 2**31).parse(text)
