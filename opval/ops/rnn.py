"""A stack of recurrent cells, as oneDNN defines them. docs/rnn.md has the formulas."""

from dataclasses import dataclass, replace
from math import prod
from typing import ClassVar, Self
lazy from random import Random

from opval.errors import BadInput
from opval.numerics.formats import F32, S8, U8, Format
from opval.numerics.layout import ANY, ROW_MAJOR, Shape, Tag
from opval.ops.common.benchdnn import (
    Driver,
    Frame,
    Row,
    Values,
    invalid_if,
    options,
    problems,
    values,
)
from opval.ops.common.case import Access, Tensor, param
from opval.ops.common.passes import DirectedCase, Direction, directions
from opval.ops.common.products import MATH_PRECISION
from opval.ops.common.text import (
    FLAG,
    FORMAT,
    NUMBER,
    SHAPE,
    TAG,
    one_of,
    optional,
    per_tensor,
    show_shape,
    whole_number,
)
lazy from opval.ops.common.space import FLOATS, dims, flag, sizes

GATES = {"vanilla": 1, "lstm": 4, "gru": 3, "lbr_gru": 3, "augru": 3, "lbr_augru": 3}
WEIGHTS = ("wei", "wei_iter", "wei_peephole", "wei_projection", "bias")
OUTPUTS = ("dst", "dst_iter", "dst_iter_c")
MATH_MODES = MATH_PRECISION | {"f16": 11, "any": 8}
_STATES = "both", "initial", "final", "none"
_DIRECTIONS = "left2right", "right2left", "concat", "sum"
_DIRECTION = one_of("direction", _DIRECTIONS)
_GRANULARITY = one_of("kind of scale", ("common", "per_oc"))


@dataclass(frozen=True, kw_only=True)
class Rnn(DirectedCase):
    """`shape` is steps x batch x channels. The two directions meet only after the last layer."""

    driver: ClassVar[str] = "rnn"
    training_rounds_more: ClassVar[bool] = True

    shape: Shape = param(SHAPE)
    cell: str = param(one_of("cell", GATES), "vanilla")
    activation: str = param(one_of("activation", ("tanh", "relu", "logistic")), "tanh")
    alpha: float = param(NUMBER, "0")  # relu's slope below 0
    layers: int = param(whole_number(1, 1024), "1")
    direction: str = param(_DIRECTION, "left2right")
    hidden: int = param(whole_number(0), "0")  # 0: as many channels as src has
    projection: int = param(whole_number(0), "0")
    peephole: bool = param(FLAG, "false")
    states: str = param(one_of("choice of states", _STATES), "both")
    state_channels: int = param(whole_number(0), "0")  # of src_iter; 0: those of dst_iter
    dir: Direction = directions(Direction.BWD)
    accumulate: bool = param(FLAG, "false")  # whether the weights' gradients are added to old ones
    dtype: tuple[Format, ...] = param(per_tensor(FORMAT, "src", "state", "wei", "dst"), "f32")
    cell_dtype: Format = param(FORMAT, "f32")
    bias: Format | None = param(optional(FORMAT), "f32")
    fpmath: str = param(one_of("math mode", MATH_MODES), "strict")
    layout: tuple[Tag, ...] = param(per_tensor(TAG, "src", "wei", "dst"), "abx:any:abx")
    gap: int = param(whole_number(0, 2**20), "0")
    data_scale: float = param(NUMBER, "63")
    data_shift: float | None = param(optional(NUMBER), "none")
    wei_scales: tuple[str, ...] = param(per_tensor(_GRANULARITY, "wei", "projection"), "common")

    @property
    def gates(self) -> int:
        return GATES[self.cell]

    @property
    def hidden_channels(self) -> int:
        return self.hidden or self.shape[2]

    @property
    def output_channels(self) -> int:
        """Of one direction."""
        return self.projection or self.hidden_channels

    @property
    def reversals(self) -> tuple[bool, ...]:
        """For each direction, whether it starts from the last step."""
        return {"left2right": (False,), "right2left": (True,)}.get(self.direction, (False, True))

    @property
    def is_linear_before_reset(self) -> bool:
        return self.cell.startswith("lbr")

    @property
    def is_quantized(self) -> bool:
        return not self.dtype[0].is_float

    @property
    def shift(self) -> float:
        """The code of 0. By default the sum of two directions' codes fits their type."""
        return 64.0 * (self.dtype[0] is U8) if self.data_shift is None else self.data_shift

    def weight_scales(self, role: str) -> list[float]:
        """What int8 weights were multiplied by. Libraries need these before they see any data."""
        is_projection = role == "wei_projection"
        shape = self.tensors["wei_projection" if is_projection else "wei"].shape
        terms = shape[2] if is_projection else max(shape[2], self.tensors["wei_iter"].shape[2])
        count = prod(shape[3:]) if self.wei_scales[is_projection] == "per_oc" else 1
        # Neighbours differ widely, and the pattern never repeats.
        return [round(32 * terms**0.5 * (1 + (0.5 + 0.618034 * at) % 1)) for at in range(count)]

    @property
    def working_elements(self) -> int:
        kept = 6 * self.layers if self.is_backward else 2
        gates = prod(self.shape[:2]) * len(self.reversals) * self.gates * self.hidden_channels
        return super().working_elements + kept * gates

    @property
    def forward(self) -> Self:
        """The passes want the weights in different orders, so this one chooses its own."""
        layout = self.layout[0], ANY, self.layout[2]
        return replace(self, dir=Direction.FWD_TRAIN, accumulate=False, layout=layout)

    def operands(self) -> dict[str, Tensor]:
        self._check_sizes()
        self._check_options()
        self._check_types()
        (steps, batch, channels), hidden, out = (
            self.shape,
            self.hidden_channels,
            self.output_channels,
        )
        src, state, wei, dst = self.dtype
        stack, before = (self.layers, len(self.reversals)), self.state_channels or out
        has_initial, has_final = (self.states in ("both", end) for end in ("initial", "final"))
        is_lstm, gates, tag = self.cell == "lstm", self.gates, self.layout[1]
        width = out * (2 if self.direction == "concat" else 1)
        candidates = {
            "src": Tensor(self.shape, src, self.layout[0]),
            "src_iter": has_initial and Tensor((*stack, batch, before), state),
            "src_iter_c": has_initial and is_lstm and self._cell_state(stack),
            "attention": self.cell.endswith("augru") and Tensor((steps, batch, 1), src),
            "wei": Tensor((*stack, channels, gates, hidden), wei, tag),
            "wei_iter": Tensor((*stack, before, gates, hidden), wei, tag),
            "wei_peephole": self.peephole and Tensor((*stack, 3, hidden), F32),
            "wei_projection": self.projection > 0 and Tensor((*stack, hidden, out), wei, ANY),
            "bias": self.bias
            and Tensor((*stack, gates + self.is_linear_before_reset, hidden), self.bias),
            "dst": Tensor((steps, batch, width), dst, self.layout[2]),
            "dst_iter": has_final and Tensor((*stack, batch, out), state),
            "dst_iter_c": has_final and is_lstm and self._cell_state(stack),
        }
        return {role: tensor for role, tensor in candidates.items() if isinstance(tensor, Tensor)}

    def _cell_state(self, stack: Shape) -> Tensor:
        return Tensor((*stack, self.shape[1], self.hidden_channels), self.cell_dtype)

    def declare(self) -> dict[str, Tensor]:
        if self.post_ops or self.scales or self.zero_points:
            raise BadInput("rnn takes no post-ops, scales or zero points; see data_scale")
        operands, tensors = self.operands(), {}
        for role, tensor in operands.items():
            if not (role in OUTPUTS and self.is_backward):
                access = Access.WRITE if role in OUTPUTS else Access.READ
                tensors[role] = self._spaced(role, tensor).used_for(access)
        for role, tensor in operands.items() if self.is_backward else ():
            access = Access.READ if role in OUTPUTS else Access.WRITE
            if role in WEIGHTS and self.accumulate:
                access |= Access.READ
            tag = ROW_MAJOR if role in WEIGHTS and tensor.tag != ANY else tensor.tag
            tensors[f"diff_{role}"] = Tensor(tensor.shape, F32, tag, access)
        return tensors

    def _spaced(self, role: str, tensor: Tensor) -> Tensor:
        """`gap` elements follow each outermost slice of src and dst, and each row of a state."""
        if not self.gap or not role.startswith(("src", "dst")):
            return tensor
        if tensor.tag == ANY or tensor.layout.blocks:
            raise BadInput("a gap needs plain layouts for src and dst, such as abx or bac")
        if role in ("src", "dst"):
            strides = list(tensor.layout.strides)
            strides[strides.index(max(strides))] += self.gap
        else:
            strides = list(
                ROW_MAJOR.layout((*tensor.shape[:3], tensor.shape[3] + self.gap)).strides
            )
        return tensor._replace(tag=Tag(show_shape(tuple(strides))))

    def _check_sizes(self) -> None:
        if len(self.shape) != 3 or not (self.shape[0] and self.shape[2]):
            raise BadInput("shape is steps x batch x channels, with at least one step and channel")
        out = self.output_channels
        if self.layers > 1 and self.shape[2] != out:
            raise BadInput(f"with several layers, src needs the {out} channels that each gives")
        if self.state_channels not in (0, out) and (self.shape[0] > 1 or self.gates == 3):
            raise BadInput(f"in a GRU, or with several steps, the state needs {out} channels")

    def _check_options(self) -> None:
        if self.cell != "lstm" and (self.peephole or self.projection):
            raise BadInput("only lstm has a peephole or a projection")
        if self.cell != "vanilla" and self.activation != "tanh":
            raise BadInput("only the vanilla cell has a choice of activation")
        if not 0 <= self.alpha <= (self.activation == "relu"):
            raise BadInput("alpha is the slope of relu, from 0 to 1")
        if self.cell.endswith("augru") and (self.layers, self.direction) != (1, "left2right"):
            raise BadInput(f"{self.cell} has one layer, and runs left2right")
        if self.accumulate and not self.is_backward:
            raise BadInput("accumulate is for dir=bwd")

    def _check_types(self) -> None:
        src, state, wei, dst = self.dtype
        floats = [self.cell_dtype, self.bias or F32, *([] if self.is_quantized else self.dtype)]
        if not all(format.is_float and format.bits >= 16 for format in floats):
            raise BadInput("rnn needs float types of 16 bits or more, or an int8 src")
        if not self.is_quantized:
            return
        if src not in (U8, S8) or wei is not S8 or not {state, dst} <= {src, F32}:
            raise BadInput("with src in u8 or s8, wei is s8, and state and dst are like src or f32")
        if self.dir is not Direction.FWD or self.cell not in ("lstm", "gru"):
            raise BadInput("int8 is for lstm and gru, with dir=fwd")
        if self.data_scale <= 0 or not src.min <= self.shift <= src.max:
            raise BadInput(f"data_scale must be above 0, and data_shift in the range of {src}")


CASE = Rnn


def draw(rng: Random) -> str:
    cell = rng.choice((*GATES, "vanilla", "lstm", "lstm", "gru"))
    batch, width, hidden = (min(size, 130) for size in sizes(rng, 3, 20_000))
    words = {"cell": cell, "hidden": str(hidden), "layout": rng.choice(("abx", "bac")) + ":any:abx"}
    out = hidden
    if cell == "vanilla":
        words["activation"] = rng.choice(("tanh", "logistic", "relu", "relu alpha=0.3"))
    elif cell == "lstm":
        words["peephole"] = flag(rng, 0.3)
        if rng.random() < 0.3:
            words["projection"] = str(out := rng.randint(1, 40))
    if not cell.endswith("augru"):
        words["direction"] = rng.choice(_DIRECTIONS)
        if rng.random() < 0.4:
            words["layers"], width = str(rng.randint(2, 3)), out
    if cell in ("lstm", "gru") and rng.random() < 0.25:
        state, dst = rng.choices(("u8", "f32"), k=2)
        words |= {"dtype": f"u8:{state}:s8:{dst}", "wei_scales": rng.choice(("common", "per_oc"))}
    else:
        words["dtype"] = dtype = rng.choice(FLOATS)
        words["dir"] = rng.choice(("fwd", "fwd", "fwd_train", "bwd", "bwd accumulate=true"))
        words |= dict.fromkeys(("cell_dtype", "bias"), rng.choice(("f32", dtype)))
    words["shape"] = dims([rng.choice((1, 2, 3, 5)), batch, width])
    words["states"] = rng.choice(("both", *_STATES))
    words["gap"] = rng.choice(("0", "0", "0", "1", "16"))
    return " ".join(map("=".join, words.items()))


# benchdnn's names for the types: dtype, and that of the cell state and the bias.
_CONFIGURATIONS = {
    **{name: (name, name) for name in ("f32", "bf16", "f16")},
    **{f"{name}f32": (name, "f32") for name in ("bf16", "f16")},
    **{
        f"{state}{src}{state}{dst}": (f"{src}:{state}:s8:{dst}", "f32")
        for src in ("u8", "s8")
        for state in (src, "f32")
        for dst in (src, "f32")
    },
}


def _sizes(given: problems.Descriptor) -> problems.Sizes:
    sic, slc, dhc, dic = (int(given[name]) for name in ("sic", "slc", "dhc", "dic"))
    slc, dhc = slc or sic, dhc or sic
    dic = dic or dhc
    return Frame(3, detail=(dhc, dic)), {
        "shape": f"{given['t']}x{given['mb']}x{slc}",
        "layers": given["l"],
        "hidden": str(dhc * (dhc != slc)),
        "state_channels": str(sic * (sic != dic)),
    }


def _from_benchdnn(row: Row) -> Values:
    (hidden, out), (dtype, rest) = row.frame.detail, _CONFIGURATIONS[row["cfg"]]
    src, wei, dst = row.layouts((row["tag"].split(":") * 3)[:3], ranks=(3, 5, 3))
    has_gap, is_projected = row["trivial-strides"] == "false", row["with-projection"] == "true"
    invalid_if(hidden != out and not is_projected, "dic other than dhc without a projection")
    invalid_if(has_gap and "any" in (src, dst), "--trivial-strides=false with the tag any")
    invalid_if(row["prop"] in ("BWD_D", "BWD_W", "BWD_WB"), f"--prop={row['prop']}")
    found = {
        "cell": row["alg"].removeprefix("vanilla_").replace("rnn", "vanilla"),
        "dir": {"FWD_I": "fwd", "BWD_DW": "bwd"}.get(row["prop"], "fwd_train"),
        "accumulate": str(row["prop"] == "BWD_DW" and not row["flags"]),
        "direction": row["direction"],
        "dtype": dtype,
        "cell_dtype": rest,
        "bias": rest,
        "fpmath": row["attr-fpmath"].partition(":")[0],
        "layout": f"{src}:{'any' if row['prop'] == 'BWD_DW' else wei}:{dst}",  # as benchdnn has it
        "gap": str(int(has_gap)),
        "peephole": row["with-peephole"],
        "projection": str(out * is_projected),
    }
    if found["cell"] == "vanilla":
        invalid_if(row["activation"] == "undef", "a vanilla cell without an activation")
        found["activation"] = row["activation"]
        found["alpha"] = "0.9" if row["activation"] == "relu" else "0"
    if ":" in dtype:
        found["wei_scales"] = (
            f"{row['scaling']}:{row['scaling-proj' if is_projected else 'scaling']}"
        )
    return found


_TRUTH, _SCALING = (
    options.Option("false", values.truth),
    options.Option("common", _GRANULARITY.parse),
)
BENCHDNN = Driver(
    {
        "prop": options.Option("FWD_I", values.direction),
        "cfg": options.Option("f32", one_of("configuration", _CONFIGURATIONS).parse),
        "tag": options.tags(1, 3, default="any"),
        "alg": options.algorithm(
            "vanilla_rnn vanilla_lstm vanilla_gru lbr_gru vanilla_augru lbr_augru"
        ),
        "with-peephole": _TRUTH,
        "with-projection": _TRUTH,
        "scaling": _SCALING,
        "scaling-proj": _SCALING,
        "direction": options.Option("left2right", _DIRECTION.parse),
        "activation": options.Option(
            "relu", values.choice("activation", "relu logistic tanh undef")
        ),
        # benchdnn's way to keep errors small. opval's bounds need none, so the real functions run.
        "skip-nonlinear": _TRUTH,
        "trivial-strides": options.Option("true", values.truth),
        "flags": options.letters("O"),
        **dict.fromkeys(("l", "t", "mb"), options.SIZE),
    },
    problems.Entries("l t mb sic! slc dhc dic", _sizes, {"l": 1, "t": 1}),
    _from_benchdnn,
)
