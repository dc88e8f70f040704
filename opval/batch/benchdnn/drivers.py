"""What one value of each option means for a driver's case, whatever the sizes of the problem."""

from collections.abc import Callable, Mapping

from opval.batch.benchdnn import attributes
from opval.batch.benchdnn.options import DEFAULTS
from opval.batch.benchdnn.problems import Frame
from opval.batch.benchdnn.skips import invalid_if, not_modelled
from opval.batch.benchdnn.values import INTEGERS, function_text, layout, without_groups
from opval.errors import BadInput
from opval.ops.reduction import NORMS

type Options = Mapping[str, str]
type Values = dict[str, str]


def translate(driver: str, options: Options, frame: Frame) -> Values:
    """Parameters of the case, as text. Raises Skip, or BadInput where benchdnn would exit."""
    values = _TRANSLATIONS[driver](driver, options, frame)
    if options.get("inplace") == "true":
        types, layouts = values["dtype"].split(":"), values["layout"].split(":")
        invalid_if(types[0] != types[-1], "--inplace with two types")
        invalid_if(layouts[-1] not in ("any", layouts[0]), "--inplace with two layouts")
        values["inplace"] = "true"
    if options["attr-fpmath"] != "strict" and "fpmath" not in values:
        raise not_modelled(f"--attr-fpmath for {driver}")
    if text := options["attr-post-ops"]:
        dst_type = values["dtype"].rpartition(":")[2]
        values["post_ops"] = attributes.post_ops_text(text, driver, frame, dst_type)
    if text := options["attr-scales"]:
        values["scales"] = attributes.quantities_text(text, "1", driver, frame)
    if text := options["attr-zero-points"]:
        values["zero_points"] = attributes.quantities_text(text, "0", driver, frame)
    return values


def _direction(options: Options, data: str = "bwd_data", weights: str = "bwd_data") -> str:
    name = options.get("dir", "FWD_I")
    if name.startswith("FWD"):
        return "fwd" if name == "FWD_I" else "fwd_train"
    return data if name == "BWD_D" else weights


def _layouts(options: Options, tags: list[str], ranks: list[int], unset: list[str]) -> list[str]:
    """Strides may stand only for a tag that is left as it is in `unset`."""
    layouts = [layout(tag, rank) for tag, rank in zip(tags, ranks, strict=True)]
    for position, strides in enumerate(options.get("strides", "").split(":")):
        if strides:
            if tags[position] != unset[position]:
                raise BadInput(f"a tensor has both the tag {tags[position]} and --strides")
            layouts[position] = strides
    return layouts


def _one_source(driver: str, options: Options, frame: Frame) -> Values:
    """What drivers with a `src` and a `dst` share."""
    tags = options["tag"] if "tag" in options else f"{options['stag']}:{options['dtag']}"
    unset = ["abx", DEFAULTS[driver].get("dtag", "any")]
    src, dst = _layouts(options, [*tags.split(":"), "any"][:2], [frame.rank] * 2, unset)
    values = {key: options[key] for key in ("alg", "axis", "group") if key in options}
    if "dir" in options:
        values["dir"] = _direction(options)
        # The backward pass reads dst as the forward pass left it, which is like src.
        if dst == "any" and values["dir"] == "bwd_data":
            dst = src
    dtype = options["dt"] if "dt" in options else f"{options['sdt']}:{options['ddt']}"
    return values | {"dtype": dtype, "layout": f"{src}:{dst}"}


def _norm(driver: str, options: Options, frame: Frame) -> Values:
    values = _one_source(driver, options, frame)
    values |= {"dir": _direction(options, weights="bwd"), "flags": options["flags"] or "none"}
    if driver == "lnorm":
        values |= {"eps": "0.0625", "stat_layout": layout(options["stat_tag"], frame.rank - 1)}
        if {"C", "H"} & set(options["flags"]):
            values["param_dtype"] = options["ss_dt"]
    return values


def _eltwise(driver: str, options: Options, frame: Frame) -> Values:
    name, alpha, beta = options["alg"], options["alpha"], options["beta"]
    use_dst, is_backward = name.endswith("_dst"), options["dir"].startswith("BWD")
    invalid_if(name.startswith("clip") and float(beta) < float(alpha), "clip with beta below alpha")
    invalid_if(name in ("elu_dst", "relu_dst") and float(alpha) < 0, f"{name} with alpha below 0")
    invalid_if(
        name == "round" and (is_backward or options["dt"] != "f32"), "round beyond f32 forward"
    )
    invalid_if(
        is_backward and not use_dst and options["inplace"] == "true",
        "--inplace in a backward pass that reads src",
    )
    values = {"alg": function_text(name, alpha, beta), "use_dst": str(use_dst)}
    return _one_source(driver, options, frame) | values


def _pool(driver: str, options: Options, frame: Frame) -> Values:
    invalid_if(options["alg"] == "avg_np" and frame.window_in_padding, "avg_np over padding alone")
    return _one_source(driver, options, frame)


def _reduction(driver: str, options: Options, frame: Frame) -> Values:
    values = _one_source(driver, options, frame)
    if options["alg"] in NORMS:
        invalid_if(options["sdt"] in INTEGERS, "a norm of integers")
        invalid_if(float(options["p"]) < 1, "a norm with p below 1")
        values |= {"p": options["p"], "eps": options["eps"]}
    return values


def _reorder(driver: str, options: Options, frame: Frame) -> Values:
    shifted = attributes.quantities(options["attr-zero-points"])
    has_sum = attributes.has_sum(options["attr-post-ops"])
    invalid_if("dst" in shifted and has_sum, "a sum post-op with a zero point of dst")
    for role, key in (("src", "sdt"), ("dst", "ddt")):
        invalid_if(role in shifted and options[key] not in INTEGERS, "a zero point of floats")
    runtime = int(options["runtime-dim-mask"]) % (1 << frame.rank)
    return _one_source(driver, options, frame) | {"runtime": str(runtime)}


def _softmax(driver: str, options: Options, frame: Frame) -> Values:
    if options["alg"] == "softmax_inf_as_zero":
        raise not_modelled("--alg=softmax_inf_as_zero")
    if (mode := options["attr-acc-mode"]) not in ("strict", "relaxed"):
        raise not_modelled(f"--attr-acc-mode={mode}")
    return _one_source(driver, options, frame) | {"relaxed": str(mode == "relaxed")}


def _binary(driver: str, options: Options, frame: Frame) -> Values:
    tags = [*options["stag"].split(":")[:2], options["dtag"]]
    layouts = _layouts(options, tags, [frame.rank] * 3, ["abx", "any", "any"])
    inplace, has_sum = options["inplace"] == "true", attributes.has_sum(options["attr-post-ops"])
    invalid_if(frame.src0_broadcasts and inplace, "--inplace when src0 broadcasts")
    invalid_if(frame.src0_broadcasts and has_sum, "a sum post-op when src0 broadcasts")
    invalid_if(inplace and has_sum, "--inplace with a sum post-op")
    if options["alg"] == "select":
        raise not_modelled("--alg=select")
    dtype = f"{options['sdt']}:{options['ddt']}"
    return {"alg": options["alg"], "dtype": dtype, "layout": ":".join(layouts)}


def _prelu(driver: str, options: Options, frame: Frame) -> Values:
    types, direction = options["sdt"].split(":"), _direction(options, "bwd", "bwd")
    src, wei = (layout(tag, frame.rank) for tag in options["stag"].split(":"))
    layouts = f"{src}:{wei}:{src if direction == 'bwd' else 'any'}"
    return {"dir": direction, "dtype": f"{types[0]}:{types[-1]}:{types[0]}", "layout": layouts}


def _many_sources(driver: str, options: Options, frame: Frame) -> Values:
    types = options["sdt"].split(":")
    count = len(types) if driver == "sum" else frame.sources
    for key in ("stag", "scales"):
        if options.get(key, "").count(":") + 1 not in (1, count):
            raise BadInput(f"--{key} needs one value, or one for each of {count} sources")
    # With no tag for dst, the library is told nothing about it, and copies the first source.
    dst_type = types[0] if options["dtag"] == "undef" else options["ddt"]
    layouts = (layout(tag, frame.rank) for tag in (*options["stag"].split(":"), options["dtag"]))
    values = {"dtype": ":".join([*types, dst_type]), "layout": ":".join(layouts)}
    if driver == "concat":
        return values | {"axis": options["axis"]}
    invalid_if(
        (options["inplace"], options["dtag"]) == ("true", "undef"), "--inplace with no --dtag"
    )
    weights = options["scales"].split(":")
    return values | {"weights": ":".join(weights * (count // len(weights)))}


def _product(driver: str, options: Options, frame: Frame) -> Values:
    rank = frame.rank
    ranks = [rank, rank + (frame.groups > 0), 2 if driver == "ip" else rank]
    layouts = _layouts(options, [options[f"{key}tag"] for key in "swd"], ranks, ["any"] * 3)
    if frame.groups == 1:
        layouts[1] = without_groups(layouts[1], rank)
    src, wei, *_ = options["dt"].split(":") * 2
    return {
        "dtype": options["dt"],
        "layout": ":".join(layouts),
        "bias": options["bia-dt"].replace("undef", "none"),
        "fpmath": attributes.math_mode_text(options["attr-fpmath"], src, wei),
    }


def _layer(driver: str, options: Options, frame: Frame) -> Values:
    values = _product(driver, options, frame)
    if options["dir"] == "BWD_DW":
        raise not_modelled(f"--dir=BWD_DW for {driver}")
    values["dir"] = _direction(options, weights="bwd_weights")
    if options["dir"] in ("FWD_B", "BWD_WB", "BWD_D"):
        values["bias"] = "none" if options["dir"] == "BWD_D" else "f32"
    if options.get("alg") == "wino":
        raise not_modelled("--alg=wino")
    return values | ({"alg": options["alg"]} if "alg" in options else {})


def _matmul(driver: str, options: Options, frame: Frame) -> Values:
    values, rank = _product(driver, options, frame), frame.rank
    wei_type = (options["dt"].split(":") * 2)[1]
    shifted = attributes.quantities(options["attr-zero-points"])
    invalid_if("wei" in shifted and wei_type not in INTEGERS, "a zero point of float weights")
    columns = 1 << rank - 1
    if values["bias"] != "none":
        values["bias_mask"] = attributes.mask_text(int(options["bia_mask"]), rank, columns)
    if masks := options["runtime_dims_masks"]:
        src, wei, *_ = (int(mask) % (1 << rank) for mask in f"{masks}:0".split(":"))
        rows = columns >> 1
        dst = src & ~columns | wei & ~rows
        for mask, key in ((src, "stag"), (wei, "wtag"), (dst, "dtag")):
            invalid_if(mask and options[key] == "any", "run-time sizes with the tag any")
        differ = bool(src & columns) != bool(wei & rows) or (src ^ wei) & (rows - 1)
        invalid_if(differ, "an axis that is run-time in only one of src and wei")
        values["runtime"] = f"{src}:{wei}"
    return values


_TRANSLATIONS: dict[str, Callable[[str, Options, Frame], Values]] = {
    **dict.fromkeys(("bnorm", "gnorm", "lnorm"), _norm),
    **dict.fromkeys(("concat", "sum"), _many_sources),
    **dict.fromkeys(("conv", "deconv", "ip"), _layer),
    **dict.fromkeys(("lrn", "resampling", "shuffle"), _one_source),
    "binary": _binary,
    "eltwise": _eltwise,
    "matmul": _matmul,
    "pool": _pool,
    "prelu": _prelu,
    "reduction": _reduction,
    "reorder": _reorder,
    "softmax": _softmax,
}
