"""Cases in the forms that NVIDIA's libraries want, which between them take every path."""

from itertools import product

from opval.numerics.function_names import FUNCTIONS, OPERATORS

_GEMM = "matmul shape=16x64:64x48"
_TN = f"{_GEMM} layout=any"
_CONV = "conv shape=2x8x7x6:16x8x3x2"
_PASSES = ["fwd", "bwd_data", "bwd_weights"]

PRODUCTS = [
    *(f"{_GEMM} layout={':'.join(tags)}" for tags in product(["ab+8", "ba"], repeat=3)),
    *(f"matmul shape={s} bias=f32" for s in ["1x1:1x1", "1x9:9x5", "5x9:9x1", "5x1:1x7"]),
    *(f"{_GEMM} dtype={t} bias={t} post_ops=sum:0.5+relu" for t in ["f32", "f16", "bf16"]),
    *(f"{_GEMM} fpmath={mode}" for mode in ["tf32", "bf16"]),
    "matmul shape=64x2:2x64 fpmath=tf32",
    f"{_GEMM} post_ops=gelu_tanh bias=f32",
    f"{_GEMM} layout=ab:ab:ba bias=f32 bias_mask=1 scales=src:1",
    f"{_GEMM} scales=src+wei+dst",
    f"{_GEMM} scales=src+wei:per_oc post_ops=sum:2",
    f"{_GEMM} scales=wei post_ops=sum:2",
    f"{_GEMM} overflow=inf_nan",
    "matmul shape=4x4096:4096x8 dtype=bf16:bf16:f32",
    "matmul shape=2x3x5x7:2x3x7x9 bias=f32",
    "matmul shape=2x1x5x7:1x3x7x9",
    "matmul shape=2x3x5x7:2x3x7x9 layout=acbd:abdc:bacd",
    *(f"{_TN} dtype=s8:s8:{t}" for t in ["s32", "f32", "s8"]),
    f"{_TN} dtype=s8 scales=src+wei:per_oc bias=f32",
    f"{_TN} dtype=f8_e4m3:f8_e4m3:f32 scales=src+wei bias=bf16",
    f"{_TN} dtype=f8_e5m2:f8_e4m3:bf16 scales=src",
    *(
        f"ip shape=8x4x3x2:16x4x3x2 dir={way} bias=f32 layout={tags}"
        for way, tags in product(_PASSES, ["abx", "axb:any:ab"])
    ),
    "ip shape=8x24:16x24 dir=bwd_weights bias=f32 layout=ab:ba:ab",
    "ip shape=8x24:16x24 scales=src+wei:per_oc post_ops=relu",
]
IMAGES = [
    *(
        f"{problem} dir={way}"
        for way in _PASSES
        for problem in [
            f"{_CONV} stride=2x1 pad=1x0 dilation=1x2 bias=f32",
            f"{_CONV} dtype=f16 layout=any",
            "conv shape=2x4x9:6x2x3 groups=2 stride=2 pad=1 layout=axb:any:axb",
            "conv shape=1x2x4x5x6:3x2x2x3x1 pad=0x1x0 fpmath=tf32",
        ]
    ),
    *(
        f"deconv {problem} dir={way} layout={tag}:any:{tag}"
        for way, tag in product(_PASSES, ["abx", "axb"])
        for problem in [
            "shape=2x8x4x3:16x8x3x2 stride=2x1 pad=1x0 dilation=1x2 bias=f32",
            "shape=2x4x5:6x2x3 groups=2 stride=2 pad=1 pad_end=0 dtype=f16",
        ]
    ),
    *(f"{_CONV} dtype={t} bias={t} post_ops=sum:0.5+relu" for t in ["f32", "f16", "bf16"]),
    f"{_CONV} dtype=bf16 bias=bf16 dir=bwd_weights",
    f"{_CONV} dtype=bf16 post_ops=relu",
    f"{_CONV} stride=2 pad=1 pad_end=2x1",
    *(
        f"pool shape=2x3x7x6 kernel=3x2 stride=2x1 pad=1x0 alg={alg} dir={way} layout={tag}"
        for alg, way, tag in product(["max", "avg_p", "avg_np"], _PASSES[:2], ["abx", "axb"])
    ),
    "pool shape=2x3x9 kernel=2 dtype=f16",
    "pool shape=1x2x4x5x6 kernel=2x3x1",
    *(
        f"softmax shape=3x5x7 alg={alg} dir={way} {form}"
        for alg, way in product(["softmax", "logsoftmax"], _PASSES[:2])
        for form in ["axis=0 dtype=bf16", "axis=1 layout=cab:any", "inplace=true"]
    ),
    *(
        f"bnorm shape=4x5x3x2 dir={way} flags={flags}"
        for way, flags in product(["fwd", "fwd_train", "bwd_data", "bwd"], ["none", "CH"])
    ),
    "bnorm shape=4x5x3x2 flags=GCHR dtype=f16 layout=axb eps=0.25",
    "bnorm shape=40x9 dir=fwd_train flags=H",
]
KERNELS = [
    *(f"eltwise shape=3x171 alg={name}" for name in FUNCTIONS),
    "eltwise shape=3x5x7 alg=relu:0.5 dtype=s8 layout=cab+1:any inplace=true",
    "eltwise shape=3x5x7 alg=linear:2:1 post_ops=sum:0.5:1+prelu:per_oc+mul:bf16:full",
    *(f"binary shape=3x1x7:1x5x7 alg={name}" for name in OPERATORS),
    "binary shape=2x2x2x3x2x2:1x2x1x3x1x2 alg=add dtype=s32",
    "binary shape=9x31:9x31 alg=max dtype=u8:s8:f16",
    "binary shape=9x31:9x31 alg=sub scales=src0+src1",
    *(f"binary shape=4x13:4x13 alg=mul dtype=f16 overflow={m}" for m in ["saturate", "inf_nan"]),
    *(f"cast shape=9x130 dtype=f32:f16 rounding={m}" for m in ["rint", "floor", "ceil", "trunc"]),
    *(
        f"cast shape=9x130 dtype={pair}"
        for pair in ["f8_e5m2:bf16", "s64:f32", "s32:u8", "f16:s32"]
    ),
    *(f"cast shape=9x130 dtype={p} saturate=true" for p in ["f32:f8_e4m3", "f64:u64", "s32:u8"]),
    "where shape=5x67 dtype=s64 sources=scalar:tensor layout=ba+1",
]
CASES = PRODUCTS + IMAGES + KERNELS
