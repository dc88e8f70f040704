from opval.engines.common.unpack import Unpacked, unpack
from opval.engines.torch.call import Call
from opval.engines.torch.library import Tensor, functional, torch
from opval.ops.qmatmul import GGML, QuantisedMatmul

KEYS = "format bits group act_order"
# What PyTorch's 4-bit kernel for the CPU takes.
_GROUPS = (32, 64, 128, 256)
_COLUMNS = 16


def forward(case: QuantisedMatmul, call: Call) -> Tensor:
    packed = {role: call.given[role] for role in call.given.keys() - {"src", "dst"}}
    unpacked = unpack(case, {role: tensor.numpy(force=True) for role, tensor in packed.items()})
    # The 4-bit kernel holds scales in the type of src, in which these would be rounded.
    call.keep_factors(call.given["src"].dtype)
    call.widen()
    src = call["src"][:, unpacked.order]
    columns, _, group = unpacked.integers.shape
    has_4_bits = case.format.startswith("q4") if case.format in GGML else case.bits <= 4
    if has_4_bits and group in _GROUPS and not columns % _COLUMNS and call.device.type == "cpu":
        call.kernels.append("_weight_int4pack_mm_for_cpu")
        return _by_4_bit_kernel(src, unpacked)
    return functional.linear(src, torch.from_numpy(unpacked.weights).to(call.device))


def _by_4_bit_kernel(src: Tensor, unpacked: Unpacked) -> Tensor:
    """Its weights are scale * (integer - 8) + offset."""
    integers = torch.from_numpy(unpacked.integers).flatten(1).int().contiguous()
    offset = unpacked.scale * (8 - unpacked.zero) + unpacked.minimum
    factors = torch.cat([torch.from_numpy(unpacked.scale), torch.from_numpy(offset)], -1)
    return torch._weight_int4pack_mm_for_cpu(
        src.contiguous(),
        torch._convert_weight_to_int4pack_for_cpu(integers, 1),
        unpacked.integers.shape[2],
        factors.transpose(0, 1).contiguous(),
    )
