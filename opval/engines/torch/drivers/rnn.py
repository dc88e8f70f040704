from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, torch
from opval.errors import Unsupported
from opval.ops.rnn import Rnn

KEYS = "activation bias cell cell_dtype direction fpmath gap hidden layers projection states"
_OPERATORS = {"tanh": "rnn_tanh", "relu": "rnn_relu", "lstm": "lstm", "lbr_gru": "gru"}
_GRU_GATES = [1, 0, 2]  # PyTorch has the reset gate first


def forward(case: Rnn, call: Call) -> Tensor:
    name = case.activation if case.cell == "vanilla" else case.cell
    if name not in _OPERATORS:
        raise Unsupported(f"PyTorch has no {name} cell" + "; its GRU is lbr_gru" * (name == "gru"))
    if case.is_quantized:
        raise Unsupported("PyTorch's int8 cells choose their own scales")
    if case.projection == case.hidden_channels:
        raise Unsupported("PyTorch needs a projection that changes the number of channels")
    # PyTorch's two directions meet after every layer, so a deeper stack takes one call for each.
    ways = [0, 1][: len(case.reversals)]
    groups = [ways] if case.layers == 1 else [[way] for way in ways]
    outputs = zip(*(_run(case, call, _OPERATORS[name], group) for group in groups), strict=True)
    dst = torch.cat(next(outputs), -1)
    for role, parts in zip(("dst_iter", "dst_iter_c"), outputs, strict=False):
        call.extras[role] = torch.cat([p.unflatten(0, (case.layers, -1)) for p in parts], 1)
    return dst.unflatten(-1, (2, -1)).sum(-2) if case.direction == "sum" else dst


def _run(case: Rnn, call: Call, operator: str, ways: list[int]) -> list[Tensor]:
    def state(role: str, channels: int) -> Tensor:
        if role in call:
            return call[role][:, ways].flatten(0, 1)
        return src.new_zeros(case.layers * len(ways), case.shape[1], channels)

    is_reversed = case.reversals[ways[0]]
    src = call["src"].flip(0) if is_reversed else call["src"]
    h = state("src_iter", case.output_channels)
    output, *states = getattr(torch, operator)(
        src,
        (h, state("src_iter_c", case.hidden_channels)) if operator == "lstm" else h,
        [w for at in range(case.layers) for way in ways for w in _weights(case, call, (at, way))],
        has_biases="bias" in call,
        num_layers=case.layers,
        dropout=0.0,
        train=case.dir != "fwd",
        bidirectional=len(ways) == 2,
        batch_first=False,
    )
    return [output.flip(0) if is_reversed else output, *states]


def _weights(case: Rnn, call: Call, at: tuple[int, int]) -> list[Tensor]:
    gates = _GRU_GATES if case.gates == 3 else list(range(case.gates))
    found = [call[role][at][:, gates].flatten(1).T for role in ("wei", "wei_iter")]
    if "bias" in call:
        # PyTorch has a second bias, of which only the last gate of a GRU cannot join the first.
        bias = call["bias"][at]
        second = torch.cat([torch.zeros_like(bias[: case.gates]), bias[case.gates :]])
        found += [bias[gates].flatten(), second[-case.gates :].flatten()]
    if case.projection:
        found.append(call["wei_projection"][at].T)
    return [each.contiguous() for each in found]
