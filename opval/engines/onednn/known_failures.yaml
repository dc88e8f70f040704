# Real defects of oneDNN, one record for each cause. After a change, run scripts/list-defects.
# `since` is the first release seen to fail, and `fixed` the first seen to pass after it.
version: 2
met: 3.13.4
known_failures:
  # ---- binary, where

  - name: binary-permuted-unwritten
    why: With a broadcast and permuted axes, the output is never written.
    example: binary shape=2x3x1x4:1x1x1x1 alg=mul layout=acbd:abcd:acbd isa=avx2
    evidence: oneDNN commit 195cc95a86 fixes it.
    since: 3.0.0
    driver: binary
    # The strides for which get_op_type finds no loop.
    when: >-
      src1.shape != dst.shape and not src0.blocks and src0.strides[1] != 1 and (src0.strides[0] <
      src0.strides[1] or src0.strides[1] < src0.strides[2])
    implementation: "jit:uni"
    fault: [unwritten, mismatch]
    error: any
    forms:
      - since: 3.11.1
        driver: where
        where: {sources: "tensor:scalar"}
        when: >-
          not dst.blocks and dst.strides[1] != 1 and (dst.strides[0] < dst.strides[1] or
          dst.strides[1] < dst.strides[2])

  - name: binary-transposed-post-op
    why: With permuted axes and a post-op's operand that is broadcast, the output is never written.
    example: binary shape=2x2:2x2 alg=add layout=ba post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      any(1 < p.size < dst.size for p in operands) and not src0.blocks and src0.strides[1] != 1 and
      (src0.strides[0] < src0.strides[1] or src0.strides[1] < src0.strides[2])
    implementation: "jit:uni"
    fault: [unwritten, mismatch]
    error: any

  - name: binary-int8-result-layout
    why: An 8-bit dst is written as if it were laid out like src0.
    example: binary shape=2x2:2x2 alg=add dtype=f32:f32:s8 layout=abx:abx:ba isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      dst.dtype in ('s8', 'u8') and dst.tag != 'any' and (dst.placement != src0.placement or
      dst.padded != src0.padded)
    implementation: "jit:uni"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  - name: binary-int8-padded-crash
    why: From padded blocks of a wider type to an 8-bit dst, a post-op with an operand crashes.
    example: >-
      binary shape=2x3x3:2x3x3 alg=add dtype=f32:f32:s8 layout=aBx8b post_ops=add:f32 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      dst.dtype in ('s8', 'u8') and src0.dtype not in ('s8', 'u8') and src0.padded and len(operands)
      > 0
    implementation: "jit:uni"
    fault: crash

  - name: binary-six-axes
    why: The order of the fifth and sixth axes is not looked at, and a source is misread.
    example: binary shape=2x1x3x2x1x2:2x1x3x2x1x2 alg=add layout=abcdfe:abx:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      src0.shape == src1.shape and src0.strides != src1.strides and any(t.strides[4] < t.shape[5]
      and t.strides[1] != 1 for t in (src0, src1))
    implementation: "jit:uni"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: binary-permuted-operand
    why: With an axis of 1, src1 is read as if it had another layout.
    example: binary shape=2x3x1x5:2x3x1x5 alg=sub layout=acbd:abcd:acbd isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      1 in dst.shape and len(dst.axes) > 1 and src1.shape == src0.shape and src1.tag != 'any' and
      src1.placement == src0.placement and src1.strides[1:] != src0.strides[1:] and (src0.shape[-1]
      == src0.strides[1] == 1 or any(1 < t.strides[at] < t.strides[at + 1] for t in (src0, src1) for
      at in range(1, len(dst.shape) - 1)))
    implementation: "jit:uni"
    fault: mismatch
    error: any

  - name: binary-int8-two-layouts
    why: With an 8-bit src0 and dst, a 32-bit src1 in another layout is misread.
    example: binary shape=2x3x8:2x3x8 alg=add dtype=s8:f32:s8 layout=abx:axb:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      all(t.dtype in ('s8', 'u8') for t in (src0, dst)) and src1.dtype in ('f32', 's32') and
      src1.shape == src0.shape and src1.tag != 'any' and src1.strides[1:] != src0.strides[1:] and
      (src0.shape[1] if src0.strides[1] == 1 else prod(src0.shape[2:])) >= 4
    implementation: "jit:uni"
    fault: mismatch
    error: any

  - name: binary-post-op-trailing-ones
    why: An operand for each channel is found by the strides of axes of 1, and so is misread.
    example: binary shape=2x2x1:1x1x1 alg=add post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    when: >-
      any(p.axes == 'b' for p in operands) and dst.axes != 'b' and not src0.blocks and
      src0.strides[0] >= src0.strides[1] >= src0.strides[2] and (src0.strides[1] == 1 or
      src0.strides[0] < dst.size // dst.shape[0])
    implementation: "jit:uni"
    fault: mismatch
    error: any
    forms:
      - when: >-
          any(p.axes == 'b' for p in operands) and dst.axes != 'b' and dst.tag != 'any' and
          dst.strides != src0.strides and not dst.blocks
        fault: [unwritten, mismatch, out_of_bounds]

  - name: binary-division-sets-padding
    why: For an 8-bit dst, the padding of the blocks is divided too, and left other than zero.
    example: binary shape=2x3x3:2x3x3 alg=div dtype=s8 layout=aBx8b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    where: {alg: div, dtype: ["[su]8", "*:[su]8"]}
    when: src0.padded
    implementation: "jit:uni"
    fault: mismatch
    reason: "*padding not zero"
    error: 0

  - name: binary-post-op-by-width
    why: An operand that varies only along the last axis is misread in most layouts, or for 8 bits.
    example: binary shape=2x17x3x5:1x17x1x1 alg=add layout=axb post_ops=add:f32:8 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: binary
    when: >-
      len(dst.shape) > 2 and any(1 < p.size == p.shape[-1] < dst.size and (not p.row_major or not
      src0.plain or src0.strides[1] == 1 or p.size > 16 and dst.dtype in ('s8', 'u8') or src1.shape
      == src0.shape and src1.tag != 'any' and src1.strides[1:] != src0.strides[1:]) for p in
      operands)
    implementation: "jit:uni"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  # ---- post-ops and functions, in many drivers

  - name: comparison-post-op
    why: A comparison with an f32 operand overwrites a register that is in use.
    example: binary shape=8:1 alg=add dtype=f32:f32:u8 post_ops=eq:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: binary
    where: {dtype: ["[su]8", "*:[su]8"]}
    when: &compares >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size >= 4
      for p in operands)
    implementation: "jit:uni"
    isa: [sse41, avx, "avx2*"]
    fault: mismatch
    error: any
    forms:
      - {driver: pool, where: {alg: "avg*"}, when: *compares, implementation: "jit_int:*", isa: "*"}
      - since: 3.2.0
        driver: softmax
        when: *compares
        implementation: ["jit:sse41", "jit:avx", "jit:avx2*"]
        isa: "*"
        fault: [unwritten, mismatch]
      - driver: [matmul, ip]
        where: {bias: none}
        when: >-
          any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size >= 4
          for p in operands) and dst.shape[-1] > 80 and 'sum' not in case.post_ops
          and (dst.dtype != 'f32' or 'dst' in case.scales or 'dst' in case.zero_points)
        implementation: "gemm:jit*"
        isa: "avx2*"

  - name: comparison-over-read
    why: With AVX-512, a comparison reads a whole vector of its operand, even past the end.
    example: matmul shape=4x8:8x19 post_ops=ge:f32:2 isa=avx512_core
    evidence: oneDNN commit 1e8996b85d fixes it.
    since: 3.9.1
    fixed: 3.13.0
    driver: &fusing [binary, conv, deconv, gnorm, ip, lnorm, matmul, pool, reduction, resampling,
      softmax]
    when: &compares_a_tensor >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size > 1
      for p in operands)
    implementation: ["*jit*", "*brg*", "*brdgmm*"]
    isa: &avx512 ["avx512*", "avx10*"]
    fill: random
    fault: out_of_bounds
    reason: "*past the end of post*"

  - name: comparison-tail-not-assembled
    why: With AVX-512, a comparison on a last, partial vector gets two masks, and no valid code.
    example: matmul shape=4x8:8x19 post_ops=ge:f32:2 isa=avx512_core
    evidence: A C program shows it.
    since: 3.2.0
    fixed: 3.9.1
    driver: *fusing
    when: &compares_f32 >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' for p in operands)
    isa: *avx512
    fault: error
    reason: "*create returned runtime_error"
    forms:
      # These kernels drop the status, and then call code that is not there.
      - driver: [conv, deconv]
        when: *compares_f32
        implementation: "*brgconv*"
        fault: crash
        reason: "*SIGSEGV*"
      # Before 3.2, only where the kernel broadcasts the operand.
      - {since: 3.0.0, driver: [binary, reduction, resampling], when: *compares_f32}

  - name: comparison-narrow-vectors
    why: An AVX-512 kernel on half vectors gives a comparison registers that AVX cannot encode.
    example: >-
      resampling shape=2x17x3x5:2x17x6x4 alg=linear layout=aBx8b post_ops=lt:u8:per_oc
      isa=avx512_core
    evidence: benchdnn fails on 3.13.4.
    since: 3.0.0
    driver: resampling
    when: >-
      dst.blocks == ((1, 8),)
      and any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') for p in operands)
    isa: *avx512
    fault: error
    reason: "*create returned runtime_error"

  - name: avx2-tail-post-op-on-avx512
    why: Chosen on a CPU with AVX-512, an AVX2 kernel misreads the last elements of an operand.
    example: matmul shape=12x48:48x35 dtype=u8:s8:f32 post_ops=add:f32:per_oc skip_impl=*avx512*
    partial: true  # It takes AVX-VNNI and AVX-512, to which no level below FP16 can be held.
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: [conv, deconv, ip, matmul]
    when: any(p.size > 1 for p in operands)
    implementation: "*brg*:avx2*"
    isa: *avx512
    fault: [mismatch, out_of_bounds]
    error: any

  - name: gelu-erf-overflow
    why: Inputs above 1.7e38 give Inf, and +Inf gives NaN.
    example: eltwise shape=1024 alg=gelu_erf isa=avx512_core
    evidence: >-
      The source: jit_uni_eltwise_injector.cpp.
    since: 3.2.0
    driver: eltwise
    where: {alg: gelu_erf}
    implementation: "jit*"
    isa: ["avx512*", "avx10*"]
    fill: edge
    fault: mismatch
    error: any
    forms:
      - driver: [matmul, conv]
        where: {post_ops: "*gelu_erf*"}
        implementation: ["brg*", "brdgmm*", "jit*", "gemm*"]

  - name: gelu-erf-coarse
    why: With AVX-512, the polynomials are off by up to 3.5e-4 between 4 and 5.5.
    example: eltwise shape=1024 alg=gelu_erf isa=avx512_core
    evidence: oneDNN commit 2cdd9ee136 fixes it.
    since: 3.0.0
    fixed: 3.2.0
    driver: eltwise
    where: {alg: gelu_erf, dir: "fwd*"}
    implementation: "jit:avx512*"
    fault: mismatch
    reason: "*are wrong, in*"
    error: 0.001
    forms:
      - driver: *fusing
        where: {post_ops: "*gelu_erf*"}
        implementation: ["*brg*", "*brdgmm*", "*jit*"]
        isa: *avx512

  - name: log-of-subnormal
    why: log(1.4e-45) is -88.03, which is neither the answer (-103.28) nor that for a flushed input.
    example: eltwise shape=999 alg=log isa=avx2
    evidence: >-
      The source: jit_uni_eltwise_injector.cpp.
    since: 3.0.0
    driver: eltwise
    where: {alg: log, dtype: f32, dir: "fwd*"}
    implementation: "jit*"
    fill: edge
    fault: mismatch
    reason: "*are wrong, in*"
    error: 0.2
    forms:
      - driver: [binary, conv, deconv, eltwise, ip, matmul, pool, reduction, resampling, softmax]
        where: {post_ops: [log, "log+*", "*+log", "*+log+*"]}
        implementation: ["*jit*", "*brg*", "*brdgmm*"]
        reason: "*are wrong*"
        error: any
      # An earlier step can make a subnormal of an ordinary number.
      - driver: [binary, conv, deconv, eltwise, ip, matmul, pool, reduction, resampling, softmax]
        where: {post_ops: ["*pow*+log", "*pow*+log+*", "*square*+log", "*square*+log+*"]}
        implementation: ["*jit*", "*brg*", "*brdgmm*"]
        fill: random
        reason: "[1-9] of *"
        error: any

  - name: two-prelu-post-ops
    why: Where the first slope is not needed, the second is looked up with the first's mask.
    example: matmul shape=1x3x4x4:1x1x4x5 post_ops=prelu:full+mul:s32+prelu:per_oc isa=avx2
    evidence: >-
      The source: primitive_attr_postops.cpp.
    since: 3.11.1
    driver: [binary, conv, eltwise, gnorm, ip, lnorm, matmul, pool, reduction, resampling, softmax]
    # Only a step between them can turn a positive value negative.
    where: {post_ops: "*prelu*+*+prelu*"}
    when: any(p.op == q.op == 'prelu' and p.shape != q.shape for p in operands for q in operands)
    implementation: "*ref*"
    fault: [mismatch, out_of_bounds]
    error: any
    forms:
      - driver: deconv
        where: {post_ops: "*prelu*+*+prelu*"}
        when: >-
          any(p.op == q.op == 'prelu' and p.shape != q.shape for p in operands for q in operands)
        implementation: "conv:any+*"

  - name: prelu-post-op-refused
    why: A prelu post-op is accepted, but its slopes are refused when the primitive runs.
    example: eltwise shape=2x3 alg=square post_ops=prelu:per_oc isa=avx2
    evidence: >-
      The source of 3.2, where these primitives do not count the slopes as an input.
    undocumented: true
    since: 3.0.0
    fixed: 3.11.1
    driver: [binary, eltwise, pool, reduction, resampling, softmax]
    where: {post_ops: "*prelu*"}
    fault: error
    reason: "*execute returned invalid_arguments"
    forms:
      - fixed: 3.2.0
        driver: [ip, matmul]
        where: {post_ops: "*prelu*"}
        implementation: "ref*"

  - name: post-op-in-another-layout
    why: Unless dst is row-major, a post-op's row-major operand is read at the wrong place.
    example: pool shape=2x17x4x5 kernel=2 layout=axb post_ops=sub:f32:full isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    fixed: 3.11.1
    driver: [pool, resampling]
    where: {layout: [axb, "aB*"], post_ops: ["*:full*", "*:[fbsu]*[0-9]:[1-9]*"]}
    implementation: ["jit:*", "simple:any"]
    fault: [mismatch, out_of_bounds]
    error: any

  - name: bf16-padded-sum-leak
    why: A sum is padded with zero weights over a neighbour's data, whose Inf or NaN then leaks in.
    example: conv shape=2x5x23:18x5x3 dtype=bf16 layout=any isa=avx512_core_bf16
    evidence: A C program shows it.
    since: 3.0.0
    driver: [conv, deconv, ip, matmul]
    where: {dtype: "bf16*"}
    implementation: ["*brg*:avx512*", "*brg*:avx10*", "jit:*amx"]
    fill: edge
    fault: mismatch
    reason: "*(all NaN)*"
    error: any

  - name: bf16-odd-pair-leak
    why: The last of an odd number of channels or columns is paired with the next pixel, times zero.
    example: >-
      conv shape=2x3x8:17x3x3 dir=fwd_train dtype=bf16 layout=any pad=1 pad_end=0 stride=2
      isa=avx512_core_bf16
    evidence: A C program shows it.
    since: 3.0.0
    driver: [conv, deconv]
    where: {dtype: "bf16*"}
    implementation: "*jit_bf16:*"
    fill: edge
    fault: mismatch
    reason: "*(all NaN)*"
    error: any

  # ---- eltwise

  - name: eltwise-s32-wraps
    why: Results from 2147483584 up become -2147483648, though conversions are said to saturate.
    example: eltwise shape=999 alg=relu:-2 dtype=s32 isa=avx2
    evidence: >-
      The source: jit_uni_eltwise_int.cpp.
    since: 3.0.0
    driver: eltwise
    where: {alg: ["relu*", "linear*"], dtype: s32}
    implementation: "jit_int*"
    fill: [random, edge]
    fault: mismatch
    error: any

  - name: elu-gradient-near-zero
    why: A tiny positive input, whose exp rounds to 1, gets the gradient of a negative one.
    example: eltwise shape=3x171 alg=elu:0.5 dir=bwd_data isa=avx2
    evidence: oneDNN commit 8084d71302 fixes it.
    since: 3.0.0
    fixed: 3.1.0
    driver: eltwise
    where: {alg: "elu*", dir: bwd_data}
    implementation: "jit:*"
    fill: [random, edge]
    fault: mismatch
    error: any
    share: 0.5

  # ---- conv, deconv

  - name: conv-int8-one-channel-padding
    why: The columns that touch the padding are wrong.
    example: >-
      conv shape=1x1x32x64:1x1x2x4 dtype=s8:s8:s32 layout=acdb:any:acdb pad=0x1 pad_end=0x2
      stride=2x1 isa=avx512_core_vnni
    evidence: oneDNN issue 5080.
    since: 3.9.1
    fixed: 3.12.1
    driver: conv
    where: {dtype: [s8, "s8:s8:*"]}
    # Where the kernel's rows are folded into the channels, and the copy pads with 0, not -128.
    when: >-
      len(src.shape) == 4 and wei.shape[-3] == 1 and wei.shape[-2] > 1 and dst.shape[-1] > 4 and
      case.dilation == (1, 1) and case.pad[0] == 0 and (case.pad[1] or (dst.shape[3] - 1) *
      case.stride[1] + wei.shape[-1] > src.shape[3])
    implementation: "brg*conv*:avx512*"
    fault: mismatch
    error: any

  - name: conv-int8-1x1-over-read
    why: With a stride, the 1x1 kernel reads past the end of src.
    example: conv shape=2x3x2:26x3x1 dtype=s8:s8:f32 layout=axb:any:axb stride=2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: conv
    when: max(case.stride) > 1 and src.shape[1] % 8
    implementation: "jit_uni_int8_1x1:*"
    fill: random
    fault: out_of_bounds
    reason: "*past the end of src *"

  - name: conv-1x1-gradient-scratchpad
    why: With a stride and few channels, last, the gradient of the weights overruns the scratchpad.
    example: conv shape=2x4x8x8:8x4x1x1 dir=bwd_weights layout=axb:any:axb stride=2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: [conv, deconv]
    where: {dir: bwd_weights}
    when: >-
      max(case.stride) > 1 and any(t.channels_last and t.tag != 'any' for t in (src, diff_dst)) and
      min(prod(src.shape[2:]), prod(diff_dst.shape[2:])) > 1 and (src if src.shape[2:] >
      diff_dst.shape[2:] else diff_dst).shape[1] < 8
    implementation: "*jit_1x1:*"
    fault: out_of_bounds
    reason: "*scratchpad*"
    forms:
      # Each thread overruns into the next one's part. A TBB or SYCL build has a part for each core,
      # whatever the case asks for.
      - fault: mismatch
        reason: "*diff_wei*"
        error: any

  - name: conv-division-sets-padding
    why: A post-op that does not keep 0 for 0 and 0 leaves the padding of a blocked dst set.
    example: conv shape=1x2x1x1:2x1x1x1 dir=fwd_train groups=2 layout=any post_ops=div:f32 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: conv
    when: >-
      any(p.op in ('div', 'eq', 'ge', 'le') for p in operands) and (dst.padded or dst.tag == 'any'
      and dst.shape[1] % 16)
    implementation: "jit_dw:*"
    fault: mismatch
    reason: "*padding not zero"
    error: 0

  - name: conv-only-padding-crash
    why: If no window of a row reaches the image, the step for the bias or a post-op crashes.
    example: conv shape=1x1x2:1x1x1 bias=f32 layout=axb:any:axb pad=1 pad_end=4 stride=3 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    fixed: 3.13.4
    driver: conv
    when: >-
      (case.bias != 'none' or case.post_ops != 'none' or case.scales != 'none') and not any( 0 <= at
      * case.stride[-1] + tap * case.dilation[-1] - case.pad[-1] < src.shape[-1] for at in
      range(dst.shape[-1]) for tap in range(wei.shape[-1]))
    implementation: "*brg_conv_fwd:*"
    fault: crash
    reason: "*SIGSEGV*"

  - name: conv-gradient-top-padding
    why: If every window starts in the padding above the image, the weights' gradient is wrong.
    example: >-
      conv shape=1x3x3x2:4x3x2x1 dir=bwd_weights layout=axb:any:axb pad=1x0 pad_end=-1x0 stride=2x1
      bias=f32 isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: conv
    where: {dir: bwd_weights}
    when: (diff_dst.shape[-2] - 1) * case.stride[-2] < case.pad[-2]
    implementation: "jit:avx*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: conv-post-op-layout
    why: An operand for each image and channel is read as if it were row-major.
    example: conv shape=2x1x2:2x1x1 layout=axb:any:axb post_ops=add:f32:3:bca isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: [conv, deconv]
    when: any(1 < p.size < dst.size and not p.row_major and p.op != 'prelu' for p in operands)
    implementation: ["brg_conv*", "brgconv*", "brg_deconv*"]
    fault: mismatch
    error: any

  - name: conv-int8-post-op-one-pixel
    why: With one pixel in a row-major dst, an operand for each channel is misread.
    example: >-
      conv shape=2x1x1:2x1x1 dtype=s8:s8:f32 layout=abx:any:abx post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: conv
    when: >-
      any(p.axes == 'b' for p in operands) and dst.tag != 'any' and dst.strides[1] == dst.strides[2]
      == 1
    implementation: ["jit_uni_int8*", "jit_int8*"]
    fault: mismatch
    error: any

  - name: conv-gemm-image-stride
    why: The GEMM kernel for the data's gradient accepts any stride between images, and misuses it.
    example: conv shape=1x2x1:2x1x1 dir=bwd_data groups=2 layout=abx:abx:bac isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: conv
    where: {dir: bwd_data}
    when: >-
      any(t.strides[0] * t.shape[0] != t.size for t in (diff_src, diff_dst)) and (case.groups > 1 or
      diff_dst.shape[0] > 1)
    implementation: "*x64:gemm:jit"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any
    forms:
      - driver: deconv
        where: {dir: "fwd*"}
        when: >-
          any(t.strides[0] * t.shape[0] != t.size for t in (src, dst)) and (case.groups > 1 or
          dst.shape[0] > 1)

  - name: conv-depthwise-bias-gradient
    why: A bf16 gradient of the bias is written in whole blocks, past its end.
    example: conv shape=1x2x1x1:2x1x1x1 bias=bf16 dir=bwd_weights groups=2 layout=any isa=avx2
    evidence: >-
      The source: jit_uni_dw_convolution.cpp.
    since: 3.0.0
    driver: conv
    where: {dir: bwd_weights, bias: bf16}
    when: diff_bias.size % 16
    implementation: "jit_dw:*"
    fault: out_of_bounds
    reason: "*past the end of diff_bias*"

  - name: conv-depthwise-sum-crash
    why: The SSE4.1 kernel adds the old output by an instruction that needs it aligned.
    example: conv shape=1x5x1x3:5x1x1x1 groups=5 layout=axb:any:axb post_ops=sum isa=sse41
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: conv
    where: {post_ops: "*sum*"}
    when: dst.shape[1] % 4 and dst.shape[1] > 4
    implementation: "jit_dw:sse41"
    fault: crash
    reason: "*SIGSEGV*"

  - name: conv-bf16-1x1-odd-channels
    why: With channels last, the 1x1 kernel takes the last of an odd number from the wrong pixel.
    example: >-
      conv shape=2x3x5x6:32x3x1x1 dtype=bf16 layout=axb:any:axb skip_impl=brg* isa=avx512_core_bf16
    evidence: benchdnn fails on 3.13.4 with --impl=jit_bf16_1x1.
    since: 3.0.0
    driver: [conv, deconv]
    when: src.channels_last and src.shape[1] // case.groups % 2 and case.dir != 'bwd_weights'
    implementation: "*jit_bf16_1x1:avx512_core_bf16"
    fault: mismatch
    error: any
    forms:
      - where: {dir: bwd_data}
        when: diff_dst.channels_last and diff_dst.shape[1] // case.groups % 2

  - name: conv-bf16-gemm-post-op-layout
    why: Left to choose the layout of dst, the GEMM kernel reads a whole operand as if it had it too.
    example: >-
      conv shape=2x10x7x8:19x10x3x3 dtype=bf16 layout=any post_ops=mul:f32:full:axb isa=avx512_core
    evidence: oneDNN commit f232af1d2b fixes it.
    since: 3.0.0
    fixed: 3.11.1
    driver: conv
    where: {dtype: "bf16*"}
    when: dst.tag == 'any' and any(p.size == dst.size and not p.row_major for p in operands)
    implementation: "x64:gemm:jit"
    fault: mismatch
    error: any

  - name: deconv-strided-post-op-over-read
    why: Where a row of dst is shorter than the stride, a post-op reads past its operand's end.
    example: >-
      deconv shape=1x1x1:2x1x5 layout=axb:any:axb pad=2 post_ops=add:f32:per_oc:axb stride=2
      isa=avx2
    evidence: benchdnn crashes on 3.13.4.
    since: 3.13.2
    driver: deconv
    when: dst.shape[-1] < case.stride[-1] and any(p.size > 1 for p in operands)
    implementation: "*brgconv_strided:*"
    fill: random
    fault: out_of_bounds
    reason: "*past the end of post*"

  - name: conv-gemm-int8-axis-of-one
    why: With one channel or pixel in src or dst, the other is wrongly taken for channels-last.
    example: deconv shape=1x2x2:1x2x1 dtype=u8:s8:f32 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: [conv, deconv]
    when: >-
      any(t.tag != 'any' and (not t.channels_last or t.strides[-1] != t.shape[1]) for t in (src,
      dst))
    implementation: "*gemm_s8[su]8s32:jit"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  - name: conv-depthwise-tail-post-op
    why: In int8 depthwise convolution, the last channels misread an operand for each channel.
    example: >-
      conv shape=1x19x7x9:19x1x3x3 dtype=u8:s8:f32 groups=19 layout=any post_ops=add:f32:per_oc
      isa=avx2
    evidence: oneDNN commit e5541c917a fixes it.
    since: 3.0.0
    fixed: 3.11.1
    driver: conv
    when: case.groups > 1 and dst.shape[1] % 8 and any(p.axes == 'b' for p in operands)
    implementation: "jit_uni_int8:*"
    fault: mismatch
    error: any

  - name: deconv-s8-wide-stride
    why: Where no input reaches two rows in turn, as with a wide stride, one is not zero.
    example: deconv shape=1x3x2x3:2x3x1x1 dtype=s8:s8:f32 layout=axb:any:axb stride=3x2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: deconv
    when: >-
      src.dtype == 's8' and any(min(case.stride[at], dst.shape[at]) > wei.shape[at] + 1 or
      case.pad_end != 'none' and case.pad_end[at] < -1 for at in range(-len(case.stride), -1))
    implementation: ["jit_uni_int8:*", "jit_deconvolution:*"]
    fault: [mismatch, out_of_bounds]
    error: any

  - name: deconv-u8-wide-stride
    why: For a row that no input reaches, the loop over the kernel's rows runs once all the same.
    example: deconv shape=1x3x2x3:2x3x1x1 dtype=u8:s8:f32 layout=axb:any:axb stride=2 isa=avx2
    evidence: oneDNN commit 9b877a2aa7 fixes it.
    since: 3.0.0
    fixed: 3.1.0
    driver: deconv
    when: >-
      src.dtype == 'u8' and any(case.stride[at] > wei.shape[at] for at in range(-len(case.stride), -1))
    implementation: ["jit_uni_int8:*", "jit_deconvolution:*"]
    fault: [mismatch, out_of_bounds, crash]
    error: any

  - name: deconv-int8-uneven-width
    why: If the stride does not divide the width of dst, the compensation is wrong or never set.
    example: >-
      deconv shape=1x3x2x3:5x3x1x4 dtype=s8:s8:f32 layout=axb:any:axb pad=0x1 pad_end=0 stride=1x2
      isa=avx512_core
    evidence: benchdnn fails on 3.13.4.
    since: 3.13.2
    driver: deconv
    when: (src.dtype == 's8' or 'src' in case.zero_points) and dst.shape[-1] % case.stride[-1]
    implementation: "brg_deconv:*+brgconv_strided:*"
    fault: mismatch
    error: any

  - name: deconv-int8-extra-columns
    why: With a stride, padding at the left and extra columns at the right, one column is wrong.
    example: >-
      deconv shape=1x3x2x3:17x3x2x3 dtype=u8:s8:f32 layout=axb:any:axb pad=0x1 pad_end=0x-1 stride=2
      isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: deconv
    where: {pad_end: ["-?", "*x-?"]}
    when: case.pad[-1] % case.stride[-1] and dst.shape[-1] > 4
    implementation: "jit_uni_int8:*"
    fault: [mismatch, out_of_bounds]
    error: any
    forms:
      - when: case.pad[-1] % case.stride[-1]
        implementation: "jit_uni_int8:sse41"

  - name: deconv-gaps-scratchpad
    why: The f32 copy of dst has room for its elements, but is indexed by offset, gaps included.
    example: deconv shape=2x1x5x1:2x1x1x2 bias=f32 layout=abx:abx:abx+1 isa=avx2
    evidence: >-
      The source: ref_deconvolution.cpp.
    since: 3.0.0
    driver: deconv
    when: >-
      dst.gaps and any(a != 'none' for a in (case.bias, case.post_ops, case.scales,
      case.zero_points))
    implementation: ["conv:any+ref:any", "ref:any"]
    fault: out_of_bounds
    reason: "*scratchpad*"
    forms:
      - when: dst.gaps and ('sum' in case.post_ops or 'src' in case.zero_points)
        fault: mismatch
        reason: "*"
        error: any

  - name: deconv-bias-sets-padding
    why: With a bias, the padding of a dst in blocks of 4 is not zero.
    example: deconv shape=1x1x1:1x1x1 bias=f32 layout=abx:abx:aBx4b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: deconv
    where: {post_ops: none, scales: none, zero_points: none}
    when: bias and dst.padded and dst.blocks == ((1, 4),)
    implementation: ["conv:any+ref:any", "ref:any"]
    fault: mismatch
    reason: "*padding not zero"
    error: 0

  - name: deconv-1x1-weights-transposed
    why: Turned into a matmul, a 1x1 kernel takes the weights for row-major, whatever they are.
    example: deconv shape=1x2x2:2x2x1 isa=avx512_core
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: deconv
    where: {dir: "fwd*"}
    when: len(wei.axes) > 1
    implementation: "conv:any+jit_uni_ncsp:matmul+*"
    fault: mismatch
    error: any

  - name: deconv-zero-point-per-channel
    why: With a zero point of src for each channel, the compensation is wrong.
    example: deconv shape=2x3x5x5:19x3x3x3 dtype=s8 layout=any zero_points=src:per_oc isa=avx2
    evidence: oneDNN commit d4e2b6ec75 fixes it.
    since: 3.0.0
    fixed: 3.1.0
    driver: deconv
    when: src_zero.size > 1
    implementation: ["*gemm_s8[su]8s32:jit", "*ref:any"]
    fault: mismatch
    error: any

  # ---- ip

  - name: ip-one-output
    why: Weights whose channels come before their pixels are taken for channels-last, like src.
    example: ip shape=2x17x2x3:1x17x2x3 layout=any isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: ip
    where: {dir: "fwd*"}
    when: >-
      src.shape[1] > 1 and prod(src.shape[2:]) > 1 and (src.tag == 'any' or src.channels_last) and
      wei.order[0] == 'b'
    implementation: ["brg_matmul:*", "gemm:jit*"]
    fault: mismatch
    error: any

  - name: ip-int8-images
    why: Left to choose the weights' layout for GEMM, it picks another order than that of src.
    example: ip shape=2x2x3:2x2x3 dtype=s8:s8:f32 layout=any isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: ip
    where: {dir: fwd}
    when: >-
      src.shape[1] > 1 and prod(src.shape[2:]) > 1 and (src.tag == 'any' or src.channels_last) and
      wei.tag == 'any'
    implementation: "gemm:jit*"
    fault: mismatch
    error: any

  - name: gemm-refuses-to-run
    why: A transposed result is accepted, but GEMM then refuses its stride.
    example: ip shape=1x2:2x2 dir=bwd_data layout=ba:ba:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: ip
    when: diff_src.strides[0] == 1 and diff_src.size > diff_src.shape[0]
    implementation: "x64:gemm:jit"
    fault: error
    reason: "*execute returned invalid_arguments"
    forms:
      - &of_weights
        where: {dir: bwd_weights}
        when: src.strides[0] == src.shape[0] == 1 and src.size > 1
      # A SYCL build loses that status, and reports success with nothing written.
      - {<<: *of_weights, fault: unwritten, reason: "*of diff_wei were never written*"}
      - {fault: unwritten, reason: "*of diff_src were never written*"}

  - name: ip-gradient-one-row
    why: Where GEMM does not refuse it, a transposed diff_src is wrong after its first element.
    example: ip shape=1x9:1x9 dir=bwd_data layout=ba:ab:ab isa=sse41
    evidence: A C program shows it.
    since: 3.0.0
    driver: ip
    when: diff_src.strides[0] == 1 and diff_src.size > diff_src.shape[0]
    implementation: "x64:gemm:jit"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  # ---- matmul

  - name: matmul-int8-gaps
    why: With one column, the int8 GEMM kernel writes into the gaps between the rows of dst.
    example: matmul shape=2x1:1x1 dtype=s8:s8:f32 layout=abx:abx:abx+1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: dst.shape[-1] == 1 and dst.shape[-2] > 1 and dst.strides[-2] > 1
    implementation: "gemm:jit"
    fault: out_of_bounds
    reason: "*gap of dst*"
    error: any

  - name: matmul-transposed-result-refused
    why: A transposed dst is accepted, but GEMM then refuses its stride; 3.0 drops that status.
    example: matmul shape=2x1x3:2x3x18 dtype=u8:s8:s32 layout=abc:abc:acb isa=avx2
    evidence: A C program shows it.
    undocumented: true
    since: 3.0.0
    fixed: 3.13.4
    driver: matmul
    when: dst.strides[-2] < dst.shape[-1]
    implementation: "gemm:jit*"
    fault: error
    reason: "*execute returned invalid_arguments"
    forms:
      - {fixed: 3.1.0, fault: unwritten, reason: "*"}

  - name: matmul-post-op-layout
    why: A post-op's operand is read as if it were row-major.
    example: matmul shape=2x1x1:1x1x2 dtype=s8:s8:f32 post_ops=add:f32:per_oc:aBx8b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: matmul
    when: any(not p.row_major and (p.op != 'prelu' or p.size < dst.size) for p in operands)
    implementation: ["brg_matmul:*", "brg:*", "gemm:jit*"]
    fault: mismatch
    error: any

  - name: matmul-post-op-offset
    why: In a batch whose dst is permuted, has gaps or is sized at run time, an operand is misread.
    example: matmul shape=2x1x1:1x1x2 layout=abx:abx:abx+1 post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: matmul
    when: any(p.size > 1 for p in operands) and len(dst.shape) > 2 and not dst.plain
    implementation: ["brg_matmul:*", "brg:*", "gemm:jit*"]
    fault: [crash, mismatch, out_of_bounds]
    error: any
    forms:
      - where: {runtime: "*[1-9]*"}
        when: any(p.size > 1 for p in operands) and len(dst.shape) > 2
        implementation: "gemm:jit*"

  - name: matmul-merged-batch
    why: Batches that share their weights and end in an axis of 1 are written at wrong offsets.
    example: matmul shape=3x1x86x1:1x1x1x1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.12.1
    fixed: 3.13.4
    driver: matmul
    when: >-
      len(dst.shape) == 4 and dst.shape[0] > 1 and dst.shape[1] == 1 and wei.shape[0] == 1 and
      dst.shape[2] > 1 and dst.shape[0] * dst.shape[2] >= 16
    implementation: "brg_matmul:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: matmul-batch-strides
    why: With several batch axes, each matrix is found by the stride of the last one alone.
    example: matmul shape=1x2x2x2x2:1x1x1x2x2 layout=abx:abx:abx+1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    fixed: 3.13.4
    driver: matmul
    when: >-
      any(t.shape[at] > 1 and t.strides[at] != prod(t.shape[at + 1:-2]) * t.strides[-3] and (t is
      wei or 1 in dst.shape[:-2] or len(dst.shape) > 4) for t in (src, wei, dst) for at in
      range(len(dst.shape) - 3))
    implementation: "brg_matmul:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: matmul-heads-inside
    why: With a first of four axes of size 1 and the second inside a matrix, factors are misread.
    example: matmul shape=1x3x5x4:1x3x4x3 layout=abx:cabd:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: >-
      len(dst.shape) == 4 and any(t.order in ('cbd', 'dbc', 'cb', 'db') and (t.strides[0] < t.size
      or t.dtype != src.dtype) for t in (src, wei))
    implementation: "brg_matmul:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: matmul-batch-gaps
    why: Gaps between the weights of a batch are ignored if they have one row.
    example: matmul shape=1x2x1:2x1x2 layout=abx:abx+1:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    fixed: 3.13.4
    driver: matmul
    when: prod(wei.shape[:-2]) > 1 and wei.shape[-2] == 1 and wei.gaps
    implementation: "brg_matmul:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: matmul-decompression-permuted
    why: With one row, a dst whose last two axes are swapped is written at wrong offsets.
    example: matmul shape=1x1x1:1x1x2 dtype=f32:s8:f32 layout=abx:abx:axb isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    fixed: 3.13.4
    driver: matmul
    when: len(dst.shape) > 2 and dst.shape[-2] == 1 and dst.strides[-2] < dst.shape[-1]
    implementation: "brg_matmul:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any
    forms:
      - where: {runtime: "*[1-9]*"}
        implementation: "gemm:jit"
        fault: unwritten

  - name: matmul-4-bit-odd-columns
    why: 4-bit weights with an odd number of columns, or transposed of rows, are misread.
    example: matmul shape=1x1:1x1 dtype=f32:s4:f32 layout=abx:abx+1:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: >-
      wei.dtype in ('s4', 'u4') and (wei.shape[-1] % 2 and (wei.shape[-2] % 2 or not wei.plain) or
      wei.shape[-2] % 2 and wei.strides[-1] > 1 and not wei.blocks)
    implementation: "brg_matmul:*"
    fault: [mismatch, out_of_bounds]
    error: any

  - name: matmul-4-bit-zero-points
    why: With float src and s8 weights, 4-bit zero points are misread in some columns.
    example: matmul shape=4x64:64x64 dtype=f32:s8:f32 zero_points=wei:full:u4:32x1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: wei.dtype == 's8' and wei_zero.dtype in ('s4', 'u4') and wei_zero.shape[-1] > 1
    implementation: "brg_matmul:*"
    fault: mismatch
    error: any

  - name: matmul-s32-zero-points-crash
    why: With f32 src, an s32 zero point for each column gives an illegal instruction.
    example: matmul shape=4x16:16x2 dtype=f32:s8:f32 zero_points=wei:per_oc isa=avx2
    partial: true  # A CPU with AVX-512 has the instruction.
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: src.dtype == 'f32' and wei_zero.dtype == 's32' and wei_zero.shape[-1] > 1
    implementation: "brg_matmul:*"
    isa: [sse41, avx, "avx2*"]
    fault: crash
    reason: "*SIGILL*"

  - name: matmul-long-sum-scratchpad
    why: With a sum post-op after more than 1024 terms, one row overruns the scratchpad.
    example: matmul shape=1x1025:1025x18 layout=abx:any:abx post_ops=sum isa=avx2
    evidence: oneDNN commit d326aeb76d fixes it.
    since: 3.11.1
    fixed: 3.13.4
    driver: matmul
    where: {post_ops: "*sum*"}
    when: src.shape[-1] > 1024 and dst.shape[-2] == 1 and dst.shape[-1] > 16
    implementation: "brg_matmul:*"
    fault: out_of_bounds
    reason: "*scratchpad*"

  - name: matmul-one-column-post-op
    why: In a batch of transposed matrices times vectors, a broadcast operand is misread.
    example: matmul shape=1x2x2:2x2x1 layout=axb:abx:abx post_ops=add:f32:1 isa=avx2
    evidence: benchdnn crashes on 3.13.4.
    since: 3.13.2
    driver: matmul
    when: >-
      len(dst.shape) == 3 and dst.shape[0] > 1 and dst.shape[2] == 1 and src.strides[1] == 1 and
      src.shape[2] > 1 and any(1 < p.size < dst.size for p in operands)
    implementation: "brg_matmul:*"
    fault: [mismatch, out_of_bounds]
    error: any

  - name: matmul-scales-along-the-sum
    why: Scales of wei that vary along the sum are misread, if they have no groups or one column.
    example: matmul shape=4x32:32x16 scales=wei:3 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    when: >-
      wei_scale.shape[-2] == wei.shape[-2] > 1 and (wei_scale.shape[-1] == 1 or src.dtype != 'f32'
      or wei.dtype == 'f32')
    implementation: ["brg_matmul:*", "gemm:jit*"]
    fault: [mismatch, out_of_bounds]
    error: any
    forms:
      - where: {dtype: "f32:[su][48]:*", scales: "*wei:1:*"}
        when: wei_scale.shape[-1] == 1 < wei.shape[-1]

  - name: matmul-src-scale-on-integer-weights
    why: With a scale of src, the result is wrong if those of integer weights run along the sum.
    example: matmul shape=4x32:32x16 dtype=f32:s8:f32 scales=src+wei:3:32x1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    fixed: 3.13.4
    driver: matmul
    where: {dtype: "f32:[su][48]:*"}
    when: src_scale.size > 0 and ('wei:3' in case.scales or wei_scale.shape[-2] > 1)
    implementation: "brg_matmul:*"
    fault: mismatch
    error: any

  - name: matmul-e8m0-scales
    why: An e8m0 scale of integer weights is accepted, and read as another type.
    example: matmul shape=4x4:4x4 dtype=f32:s8:f32 scales=wei:per_oc:e8m0 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: matmul
    where: {dtype: ["f32:[su][48]:*", "*f16:[su][48]:*"], scales: "*e8m0*"}
    implementation: "brg_matmul:*"
    fault: [mismatch, out_of_bounds, crash]
    error: any

  # ---- bnorm, lnorm, lrn

  - name: bnorm-gaps-workspace
    why: The workspace has a byte for each element, but is indexed by offset, gaps included.
    example: bnorm shape=2x1 dir=fwd_train flags=R layout=abx+1 isa=avx2
    evidence: >-
      The source: ref_batch_normalization.cpp.
    since: 3.0.0
    driver: bnorm
    where: {flags: "*R", dir: [fwd_train, "bwd*"]}
    when: src.gaps
    implementation: "ref:*"
    fault: out_of_bounds
    reason: "*workspace*"

  - name: bnorm-int8-layout-unchosen
    why: Left to choose the layout of dst, the int8 kernel accepts the problem and chooses none.
    example: bnorm shape=2x3x4x5 dtype=s8 flags=G layout=axb:any isa=avx2
    evidence: oneDNN commit 40d3aa1599 fixes it.
    since: 3.0.0
    fixed: 3.1.0
    driver: bnorm
    when: src.dtype == 's8' and dst.tag == 'any'
    fault: error
    reason: "*reorder_primitive_desc_create returned invalid_arguments"

  - name: rms-norm-gradient
    why: The backward pass of RMS norm subtracts the mean gradient, as that of layer norm must.
    example: lnorm shape=4x8 dir=bwd_data flags=M isa=avx2
    evidence: >-
      The source: ref_layer_normalization.cpp.
    since: 3.11.1
    driver: lnorm
    where: {dir: "bwd*", flags: [M, CM, HM, CHM]}
    fault: mismatch
    reason: "*of diff_src are wrong*"
    error: any

  - name: lnorm-sum-ignored
    why: A sum post-op is accepted, and the old output is not added.
    example: lnorm shape=15x3 post_ops=sum isa=avx2
    evidence: A C program shows it.
    undocumented: true
    since: 3.11.1
    fixed: 3.13.4
    driver: lnorm
    where: {post_ops: "*sum*"}
    fault: mismatch
    error: any

  - name: lnorm-result-layout
    why: The result is written as if it were dense and laid out like src.
    example: lnorm shape=2x2 layout=abx:ba isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: lnorm
    when: src.gaps or dst.tag != 'any' and dst.placement != src.placement
    implementation: ["jit:uni", "simple:any"]
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any
    forms:
      - when: >-
          any(t.gaps or t.tag != 'any' and t.placement != src.placement for t in (diff_src,
          diff_dst))

  - name: lnorm-post-op-offset
    why: Unless dst and a post-op's operand are row-major, the operand is read at the wrong place.
    example: lnorm shape=2x2x1 layout=bac post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: lnorm
    when: any(p.size > 1 and not (p.row_major and src.plain and dst.plain) for p in operands)
    implementation: ["jit:uni", "simple:any"]
    fault: [mismatch, out_of_bounds, crash]
    error: any

  - name: lnorm-padding-unset
    why: The padding of a blocked output is not set to zero.
    example: lnorm shape=2x3x17 dir=fwd_train flags=CH layout=aBx8b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: lnorm
    when: (src if dst.tag == 'any' else dst).padded
    implementation: "ref:any"
    fault: mismatch
    reason: "*dst's padding not zero"
    error: 0
    forms:
      - where: {dir: fwd_train}
        when: variance.padded or variance.tag == 'any' and src.padded
        reason: ["*mean's padding not zero", "*variance's padding not zero"]

  - name: lrn-even-window
    why: Within a channel, a window of even size is not the one that the reference kernel has.
    example: lrn shape=1x16x2x2 alg=within layout=axb size=2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: lrn
    where: {alg: within, size: "*[02468]"}
    implementation: "jit:*"
    fault: mismatch
    error: any

  - name: lrn-window-of-one-crash
    why: The backward kernel for channels-last uses a neighbour that a window of one does not have.
    example: lrn shape=1x1x1x1 dir=bwd_data size=1 isa=avx512_core
    evidence: benchdnn 3.12.1 crashes too.
    since: 3.0.0
    driver: lrn
    where: {alg: across, dir: bwd_data, size: ["1", "2"]}
    when: src.channels_last
    isa: *avx512
    fault: crash
    reason: "*SIGSEGV*"

  - name: lrn-16-bit-tail-gradient
    why: Channels after the last 16 are copied as f32, and their neighbours then sought as 16 bits.
    example: lrn shape=1x17x1x1 dir=bwd_data dtype=bf16 layout=axb isa=avx512_core_bf16
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: lrn
    where: {dir: bwd_data, dtype: [bf16, f16]}
    when: src.channels_last and src.shape[1] > 16 and src.shape[1] % 16
    implementation: "lrn_jit:*"
    fault: mismatch
    error: any

  # ---- pool

  - name: pool-int8-post-op-wraps
    why: A post-op's result above 2^31 becomes the type's least value, not its greatest.
    example: >-
      pool shape=2x17x4x5 alg=avg_p dtype=s8 kernel=2 layout=axb post_ops=mul:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: pool
    where: {alg: "avg*", post_ops: ["*:[fs]32*", "*pow*", "*exp*", "*square*"]}
    implementation: "jit_int:*"
    fill: [random, edge]
    fault: mismatch
    error: any

  - name: pool-bf16-max-gradient
    why: Where windows overlap, the maximum's gradient is added up in bf16, not in f32.
    example: pool shape=2x19x9x10 dir=bwd_data dtype=bf16 kernel=3 layout=axb pad=1 isa=avx512_core
    evidence: oneDNN commit 2f2a3a69e9 fixes it.
    since: 3.0.0
    fixed: 3.11.1
    driver: pool
    where: {alg: max, dir: bwd_data, dtype: bf16}
    when: any(case.kernel[at] > case.stride[at] for at in range(len(case.kernel)))
    implementation: "jit:avx512*"
    fill: [random, edge]
    fault: mismatch
    error: 0.05
    forms:
      - {fixed: 3.2.0, implementation: "ref:any"}

  - name: pool-gradient-gaps
    why: The backward pass zeroes diff_src as if it were dense.
    example: pool shape=1x2x1 dir=bwd_data kernel=1 layout=abx+1 isa=avx2
    evidence: A C program shows it.
    since: 3.2.0
    driver: pool
    when: diff_src.gaps
    implementation: "ref:any"
    fault: out_of_bounds
    reason: "*gap of diff_src*"
    error: any

  - name: pool-row-major-post-op
    why: A row-major image is pooled in blocks, and a whole operand is read as if it had them too.
    example: pool shape=2x17x4x5 kernel=2 post_ops=sub:f32:full isa=avx512_core
    evidence: benchdnn 3.12.1 crashes too.
    since: 3.0.0
    driver: pool
    when: src.row_major and not src.blocks and any(p.size == dst.size > 1 for p in operands)
    implementation: ["jit:avx512*", "jit:avx10*"]
    fault: [mismatch, out_of_bounds]
    error: any

  - name: pool-max-starts-at-dst-limit
    why: The running max starts at the least value of dst's type, before the post-ops.
    example: pool shape=1x8x9 dtype=f32:u8 kernel=1 post_ops=square isa=avx2
    evidence: >-
      The source: ref_pooling.cpp.
    since: 3.11.1
    driver: pool
    where: {alg: max, dtype: "*:[su]8"}
    when: case.post_ops != 'none' and src.dtype != 'u8'
    implementation: "ref:any"
    fault: mismatch
    error: any

  - name: pool-int8-before-start
    why: With few channels, masked moves start before the buffer, and fault at a page's start.
    example: pool shape=2x1x5x6 dtype=s8 kernel=2 layout=axb isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: pool
    when: src.dtype in ('s8', 'u8') and src.shape[1] < 32
    implementation: "jit_int:avx2"
    fill: edge
    fault: out_of_bounds
    reason: ["read or wrote ? bytes before *", "read or wrote [1-3]? bytes before *"]

  # ---- prelu

  - name: prelu-integer-slopes-crash
    why: With a long run of integer slopes, the kernel holds an illegal instruction.
    example: prelu shape=48:48 dtype=f32:s8:f32 isa=avx2
    partial: true  # A CPU with AVX-512 has the instruction.
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: prelu
    when: src.dtype == 'f32' and wei.dtype in ('s8', 'u8', 's32') and wei.size >= 16
    implementation: jit_uni
    isa: [sse41, avx, "avx2*"]
    fault: crash
    reason: "*SIGILL*"

  - name: prelu-gradient-unwritten
    why: For some broadcasts of the slopes, the backward pass never writes diff_src.
    example: prelu shape=1x1x2x2:1x1x2x1 dir=bwd isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: prelu
    where: {dir: bwd}
    when: len(src.shape) == 4 and wei.shape[1:3] == src.shape[1:3] and wei.axes in ('bc', 'c')
    implementation: "ref:any"
    fault: unwritten

  - name: prelu-stride-of-one
    why: The stride of an axis of size 1 means nothing, yet it decides how the kernel walks.
    example: prelu shape=1x1:1x1 layout=2x2:abx:abx isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: prelu
    when: src.size == 1 and min(src.strides) > 1
    implementation: jit_uni
    fault: unwritten

  - name: prelu-permuted-channels
    why: With a slope for each channel, a permuted src is taken for row-major or channels-last.
    example: prelu shape=2x5x4x3:1x5x1x1 layout=adbc:abx:adbc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: prelu
    when: >-
      wei.axes == 'b' and not (src.blocks or src.gaps or src.row_major or src.channels_last) and
      src.strides[0] >= src.strides[1] > 1 and src.strides[1] * src.shape[1] != src.strides[0]
    implementation: jit_uni
    fault: mismatch
    error: any

  - name: prelu-blocks-of-four
    why: With slopes of the shape of src, the length of the last vector ignores the padding.
    example: prelu shape=3x3x1:3x3x1 layout=aBx4b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: prelu
    when: >-
      src.padded and src.blocks == ((1, 4),) and wei.shape == src.shape and src.size // src.shape[1]
      % 2 and (src.shape[1] + 3) // 4 % 2
    implementation: jit_uni
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  # ---- reduction

  - name: reduction-sum-stalls
    why: Millions of terms are added one by one to an f32, until each is mostly rounded away.
    example: reduction shape=4194304:1 alg=norm_lp_sum p=2 fill=exact isa=avx2
    evidence: >-
      The source: ref_reduction.cpp.
    since: 3.0.0
    driver: reduction
    where: {alg: [sum, mean, "norm_lp*"]}
    when: src.size // dst.size >= 1048576
    implementation: "ref:any"
    fault: mismatch
    error: 0.75

  # ---- cast, reorder, concat

  - name: reorder-to-s32-wraps
    why: Values from 2147483648 up become -2147483648, though conversions are said to saturate.
    example: cast shape=1x4608 dtype=f32:s32 rounding=rint saturate=true isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    fixed: 3.2.0
    driver: [cast, reorder]
    where: {dtype: "f32:s32"}
    implementation: "jit:uni"
    fill: edge
    fault: mismatch
    error: any

  - name: reorder-16-bits-to-integers-wraps
    why: From a 16-bit float, 2^31 and above become the least integer, though saturation is promised.
    example: reorder shape=9x33 dtype=bf16:s8 layout=ab:ba isa=avx512_core
    evidence: A C program shows it.
    since: 3.0.0
    driver: [reorder, cast]
    where: {dtype: ["*f16:[su]8", "*f16:s32"]}
    implementation: "jit:uni"
    fill: edge
    fault: mismatch
    error: any
    forms:
      - {driver: concat, where: {dtype: ["*f16:[su]8", "*f16:s32"]}, implementation: "ref:any"}

  - name: reorder-integers-to-4-bits-unwritten
    why: The reorder is accepted and reports success, but writes nothing; under SSE4.1, whole bytes.
    example: reorder shape=16 dtype=s8:s4 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: [cast, reorder]
    where: {dtype: ["[su]*:[su]4", "[su]*:f4_e2m1", "[su]*:s64", "*:e8m0"]}
    implementation: "jit_direct_copy:*"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  - name: select-unlisted-types-unwritten
    why: Types that the binary page does not list are accepted, and nothing is written.
    example: where shape=8 dtype=s64 isa=avx2
    evidence: >-
      The source: ref_io_helper.hpp.
    undocumented: true
    since: 3.11.1
    driver: where
    where: {dtype: [s64, s4, u4]}
    implementation: "ref:*"
    fault: unwritten
    forms:
      - when: dst.blocks
        fault: mismatch
        error: any

  - name: reorder-scales-on-split-axes
    why: Of scales along axes that are not neighbours, only some are read.
    example: reorder shape=1x1x2 scales=dst:5 isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: reorder
    where: {scales: ["dst:[59]*", "dst:1[013789]*", "dst:2[01235679]*", "dst:3[3-9]*",
      "dst:4[0-79]*", "dst:61*"]}
    implementation: ["jit:uni", "simple:any"]
    fault: [unwritten, mismatch, out_of_bounds]
    error: any
    forms:
      - where: {scales: ["*src:1[19]", "*src:2[237]", "*src:3[589]", "*src:4[3-7]", "*src:5[1459]"]}
        implementation: "jit:uni"

  - name: reorder-to-4-bits-ignores
    why: A reorder from f32 to 4 bits accepts scales, a sum and gaps, and ignores them.
    example: reorder shape=16 dtype=f32:s4 scales=src:common:2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: reorder
    where: {dtype: ["f32:[su]4", "f32:f4_e2m1"]}
    when: case.scales != 'none' or case.post_ops != 'none'
    implementation: "simple:any"
    fault: mismatch
    error: any
    forms:
      - driver: [reorder, cast]
        where: {dtype: ["f32:[su]4", "f32:f4_e2m1"]}
        when: dst.gaps
        fault: out_of_bounds

  - name: reorder-4-bits-permuted
    why: To or from 4 bits, a permuted layout with an axis of 1 is taken for row-major.
    example: reorder shape=2x2x1 dtype=u4:f32 layout=bac:abx isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: [reorder, cast]
    where: {dtype: ["*[su]4*", "*f4_e2m1*"]}
    when: any(t.shape[-1] == t.strides[-1] == 1 and not t.row_major for t in (src, dst))
    implementation: "simple:any"
    fault: [unwritten, mismatch]
    error: any

  - name: reorder-8x8-zero-points
    why: The kernel that transposes 8 by 8 elements ignores zero points.
    example: reorder shape=1x8x8 dtype=f32:s8 layout=axb:abx zero_points=dst:common isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: reorder
    where: {zero_points: "*:*"}
    when: sum(n == 8 for n in src.shape) > 1 and src.order[-1] != dst.order[-1]
    implementation: "jit:uni"
    fault: mismatch
    error: any

  - name: reorder-sum-unaligned-crash
    why: With SSE4.1, the old s32 output is read by an instruction that needs it aligned.
    example: reorder shape=9 dtype=f32:s32 post_ops=sum isa=sse41
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: reorder
    where: {dtype: [s32, "*:s32"], post_ops: "sum*"}
    when: dst.size > 4 and (dst.size % 4 or dst.gaps or dst.placement != src.placement)
    implementation: "jit:uni"
    isa: sse41
    fault: crash
    reason: "*SIGSEGV*"

  - name: reorder-sum-unscaled
    why: One kernel does not divide the old output by the scale of dst, as the others do.
    example: reorder shape=1 post_ops=sum:0.5 scales=dst:common:2 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: reorder
    where: {dtype: f32, post_ops: "sum*"}
    when: dst_scale.size == 1 and src.placement[1:] == dst.placement[1:]
    implementation: "simple:any"
    fault: mismatch
    error: any

  - name: reorder-zero-point-wraps
    why: Adding a zero point to an s32 wraps, though conversions are said to saturate.
    example: reorder shape=999 dtype=s32 zero_points=dst:common:11 isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: reorder
    where: {dtype: [s32, "s32:*"], zero_points: "*:*"}
    implementation: "jit:uni"
    fill: edge
    fault: mismatch
    error: any

  - name: concat-empty-blocks-crash
    why: Empty sources that are joined along a blocked axis crash it.
    example: concat shape=1x1x0:1x1x0 layout=aBx16b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: concat
    where: {axis: 1, shape: "*:*"}
    when: dst.size == 0 and dst.blocks
    implementation: "ref:*"
    fault: crash
    reason: "*SIGSEGV*"

  - name: concat-empty-crash
    why: An empty source, in another layout than dst, divides by zero.
    example: concat shape=0x2 layout=abx:ba isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    fixed: 3.13.4
    driver: concat
    where: {shape: ["0x*", "*:0x*", "*x0:*", "*x0"], axis: [0, 1], layout: "*:*"}
    when: len(dst.shape) <= 3 and dst.dtype == 'f32'
    implementation: "ref:*"
    fault: crash
    reason: "*SIGFPE*"

  # ---- resampling

  - name: resampling-post-op-one-pixel
    why: With one image, of one pixel or a short stride, an operand for each channel is misread.
    example: resampling shape=1x17x5:1x17x1 post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: resampling
    when: >-
      any('b' in p.axes for p in operands) and dst.shape[0] == 1 and (prod(dst.shape[2:]) == 1 or
      dst.strides[0] < dst.size or src.strides[0] < src.size)
    implementation: "jit:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any

  - name: resampling-axis-of-one
    why: The stride of a last axis of size 1 is taken for the distance between two pixels.
    example: resampling shape=1x8x1:1x8x1 isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: resampling
    when: >-
      src.shape[-1] == 1 and not src.blocks and src.strides[-1] != src.shape[1] and
      (src.channels_last or src.strides[-1] != 1)
    implementation: "jit:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any
    forms:
      - when: >-
          src.shape[-1] == 1 and not src.blocks and src.strides[-1] != (src.shape[1] if
          src.channels_last and not src.row_major else 1)
        implementation: "simple:any"
      - when: >-
          diff_src.shape[-1] == 1 and not diff_src.blocks and diff_src.strides[-1] !=
          (diff_src.shape[1] if diff_src.channels_last and not diff_src.row_major else 1)
        implementation: "simple:any"
      - when: >-
          any('b' in p.axes for p in operands) and dst.strides[1] == 1 and any(dst.shape[at] ==
          dst.strides[at] == 1 for at in range(2, len(dst.shape)))
        fault: [mismatch, out_of_bounds]

  - name: resampling-post-op-wide-blocks
    why: In blocks wider than a vector, an 8-bit dst misreads an operand for each channel.
    example: >-
      resampling shape=1x9x1:1x9x2 dtype=f32:s8 layout=aBx16b post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.0.0
    driver: resampling
    when: >-
      src.blocks == ((1, 16),) and dst.shape[1] > 8 and dst.dtype in ('s8', 'u8') and any(p.axes ==
      'b' for p in operands)
    implementation: "jit:*"
    isa: [sse41, avx, "avx2*"]
    fault: [mismatch, out_of_bounds]
    error: any
    forms:
      - when: &in_any_blocks >-
          src.blocks and dst.shape[1] > 4 and dst.dtype in ('s8', 'u8') and any(p.axes == 'b' for p
          in operands)
        implementation: ["jit:sse41", "jit:avx"]
      # For 8 bits, the kernel of this name had half vectors.
      - {fixed: 3.11.1, when: *in_any_blocks, implementation: "jit:avx2"}

  # ---- softmax

  - name: softmax-bf16-rounds-twice
    why: The steps are held in dst, which later releases do only in the relaxed mode.
    example: softmax shape=6x19x37 dtype=bf16 isa=avx512_core
    evidence: oneDNN commit ad99c73b3e fixes it.
    since: 3.0.0
    fixed: 3.11.1
    driver: softmax
    where: {dir: "fwd*", dtype: "*bf16"}
    isa: ["avx512*", "avx10*"]
    fill: [random, edge]
    fault: mismatch
    error: 0.02

  - name: softmax-stride-of-one
    why: The stride of an axis of size 1 means nothing, yet it decides how the kernel walks.
    example: softmax shape=1 layout=68 isa=avx2
    evidence: A C program shows it.
    since: 3.11.1
    driver: softmax
    when: not src.blocks and src.shape[case.axis] == 1 and src.strides[case.axis] > src.size
    implementation: "jit:*"
    fault: [unwritten, mismatch]
    error: any

  - name: softmax-u8-blocks
    why: Along a blocked axis of more than one block, the last one partly filled, u8 is wrong.
    example: softmax shape=1x9x1 axis=1 dtype=u8 layout=aBx8b isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: softmax
    when: dst.dtype == 'u8' and src.padded and src.shape[1] > src.blocks[0][1]
    implementation: "jit:*"
    fault: mismatch
    error: any

  - name: softmax-8-bit-blocks-not-assembled
    why: With AVX-512, an 8-bit dst along partly filled blocks gets no valid code; 3.0 sets the padding.
    example: softmax shape=1x5x2 axis=1 dtype=f32:u8 layout=aBx16b isa=avx512_core
    evidence: benchdnn 3.12.1 fails too.
    since: 3.1.0
    driver: softmax
    when: dst.dtype in ('s8', 'u8') and src.padded and case.axis == 1
    isa: *avx512
    fault: error
    reason: "*create returned runtime_error"
    forms:
      - {versions: 3.0.0, fault: mismatch, reason: "*padding not zero", error: 0}

  - name: softmax-gradient-layout
    why: The backward pass writes diff_src as if it were laid out like diff_dst.
    example: softmax shape=2x2 dir=bwd_data layout=ba:abx isa=avx2
    evidence: A C program shows it.
    since: 3.0.0
    driver: softmax
    when: >-
      diff_src.tag != 'any' and (diff_src.placement != diff_dst.placement and
      prod(dst.shape[case.axis:][1:]) == diff_dst.strides[case.axis] == 1 and not diff_dst.gaps or
      diff_src.placement != diff_dst.placement and diff_dst.blocks or (diff_src.padded or
      diff_dst.padded) and diff_src.tag != diff_dst.tag)
    implementation: "ref:any"
    fault: [unwritten, mismatch, out_of_bounds]
    error: any

  - name: softmax-post-op-offset
    why: Unless dst is row-major with no axis of 1, an operand can be read at the wrong place.
    example: softmax shape=2x2x1 axis=1 post_ops=add:f32:per_oc isa=avx2
    evidence: benchdnn 3.12.1 fails too.
    since: 3.11.1
    driver: softmax
    when: >-
      any(1 < p.size < dst.size for p in operands) and not src.blocks and (src.strides[0] !=
      src.strides[1] * src.shape[1] and src.strides[1] > 1 or src.strides[0] * src.shape[0] <
      src.size or src.strides[1] == src.strides[2] == 1)
    implementation: "jit:*"
    fault: [unwritten, mismatch, out_of_bounds, crash]
    error: any
    forms:
      - when: >-
          any(p.size > 1 for p in operands) and (src.padded or not src.row_major) and not src.gaps
          and prod(src.shape[case.axis:][1:]) == 1 and src.strides[case.axis] ==
          prod(b[1] if b[0] == case.axis % len(src.shape) else 1 for b in src.blocks)
          and (dst.tag == 'any' or dst.placement == src.placement)
        implementation: "ref:any"

  - name: softmax-post-op-per-channel
    why: Along the last axis, an operand for each channel is misread.
    example: softmax shape=2x17x3x5 post_ops=mul:f32:per_oc isa=avx2
    evidence: oneDNN commit 76199d4a17 fixes it.
    since: 3.2.0
    fixed: 3.11.1
    driver: softmax
    where: {axis: -1}
    when: any(p.axes == 'b' for p in operands)
    implementation: "jit:*"
    fault: [mismatch, out_of_bounds]
    error: any

  # ---- rnn

  - name: augru-gradient
    why: The backward pass of AUGRU is not the gradient of its forward pass.
    example: rnn shape=1x1x2 cell=augru dir=bwd isa=avx2
    evidence: >-
      ref_postgemm_gru.cpp takes u where the forward pass took (1 - attention) u, and puts the slope
      of logistic into the gradient of attention. benchdnn's reference has the same formulas.
    since: 3.0.0
    driver: rnn
    where: {cell: "*augru", dir: bwd}
    fault: mismatch
    error: any

  - name: augru-attention-of-first-rows
    why: Where the batch is split into blocks, each block reads the attention of the first.
    example: rnn shape=2x65x8 cell=lbr_augru hidden=5 isa=avx512_core
    evidence: brgemm_cell_common.cpp passes augru_attention_ without the offset of the block.
    since: 3.11.1
    driver: rnn
    where: {cell: "*augru"}
    when: src.shape[1] >= 8
    implementation: "brgemm:*"
    fault: mismatch
    error: any
    partial: true
    forms:
      - {since: 3.0.0, where: {cell: augru}}

  - name: rnn-no-initial-state-gradient
    why: Without src_iter, the last layer's diff_wei_iter takes each state from one step too late.
    example: rnn shape=3x4x20 dir=bwd states=final isa=avx2
    evidence: In ref_rnn.cpp, the merged product reads dst_layer as if it began with the first state.
    since: 3.0.0
    driver: rnn
    where: {cell: [vanilla, lstm], dir: bwd, direction: left2right, states: [final, none]}
    implementation: ref
    reason: "* of diff_wei_iter *"
    fault: mismatch
    error: any

  - name: gru-16-bit-bias
    why: A 16-bit bias of the first two gates is read with the steps of an f32 one.
    example: rnn shape=1x1x32 bias=bf16 cell=gru dir=fwd_train dtype=bf16 isa=avx512_core_bf16
    evidence: jit_uni_gru_cell_postgemm_1_fwd.hpp steps by vlen, where the second part has vlen_bias.
    since: 3.0.0
    driver: rnn
    where: {cell: [gru, augru], bias: [bf16, f16]}
    when: wei.shape[4] >= 16
    fault: [mismatch, out_of_bounds]
    error: any

  - name: gru-second-product-stride
    why: After the first block of the batch, the second product reads its rows with a wrong stride.
    example: rnn shape=2x65x8 cell=gru dtype=bf16 hidden=5 isa=avx512_core_bf16
    evidence: oneDNN commit ad35e0742d fixes it.
    since: 3.0.0
    fixed: 3.1.0
    driver: rnn
    where: {cell: [gru, augru]}
    when: src.shape[1] >= 8
    implementation: "brgemm:*"
    fault: [mismatch, out_of_bounds]
    error: any

  - name: lstm-wide-projection-gradient
    why: With a projection wider than the four gates together, the gradients are wrong.
    example: rnn shape=1x3x16 cell=lstm dir=bwd hidden=16 projection=65 isa=avx2
    evidence: benchdnn fails on 3.2.
    since: 3.1.0
    fixed: 3.11.1
    driver: rnn
    where: {dir: bwd}
    when: case.projection > 4 * wei.shape[4]
    fault: [mismatch, out_of_bounds]
    error: any

  - name: lstm-s8-clamped-at-zero
    why: In s8, every negative state becomes 0.
    example: rnn shape=1x2x16 cell=lstm dtype=s8 isa=avx512_core_vnni
    evidence: q_d in jit_uni_rnn_common_postgemm.hpp clamps to the range of u8 for both types.
    since: 3.0.0
    driver: rnn
    when: src.dtype == 's8'
    fault: mismatch
    error: any

  # ---- sparse

  - name: sparse-weights-sum-in-f16
    why: With sparse weights, each partial sum is rounded to f16.
    example: matmul shape=9x300:300x19 dtype=f16 sparse=wei:csr:0.5 isa=avx2
    evidence: ref_sparse_matmul.cpp loads and stores dst for every term.
    since: 3.11.1
    driver: matmul
    where: {dtype: f16, sparse: "wei:*"}
    implementation: "ref:any"
    fault: mismatch
    error: any

  # ---- dropout

  - name: dropout-in-fours
    why: Without an offset, four neighbours share one random number, and are dropped together.
    example: eltwise shape=4x16 alg=abs dir=fwd_train dropout=0.5:123 isa=avx2
    evidence: >-
      In math_utils.hpp, the philox4x32 of two arguments loses the index's last two bits, and always
      takes the third word. That of 3.10 takes each in turn. benchdnn calls the same function.
    since: 3.11.1
    driver: [eltwise, matmul, softmax]
    when: case.dropout != 'none' and case.dropout[2] == 0
    fault: mismatch
    error: any

  # ---- dynamic scales

  - name: dynamic-scale-gives-nan
    why: A scaled value just beyond the largest of fp8 is not clamped, so that finite data gives NaN.
    example: matmul shape=9x64:64x64 dtype=f32:f32:f8_e4m3 dynamic_scale=mx isa=avx2
    evidence: >-
      ref_matmul.cpp stores the quotient as it is, though the scale is rounded down and so lets it
      pass 448.
    since: 3.11.1
    driver: matmul
    where: {dynamic_scale: [mx, fp]}
    when: dst.dtype == 'f8_e4m3'
    reason: "*(all NaN)*"
    fault: mismatch
    error: any

  # ---- stochastic rounding

  - name: stochastic-rounding-truncates
    why: The random number is far smaller than a step of dst, so nearly all is rounded toward zero.
    example: matmul shape=33x40:40x67 dtype=f32:f32:bf16 stochastic=7 isa=avx2
    evidence: >-
      In math_utils.hpp, stochastic_round_fwd adds 8 random bits where 13 or 16 are dropped, and 16
      where 20 or more are. benchdnn calls the same function.
    since: 3.11.1
    driver: [conv, matmul]
    when: case.stochastic != 'none'
    implementation: "ref:any"
    fill: random
    fault: mismatch
    reason: "*biased toward zero*"
    error: 0

  # ---- select as a post-op, and 4-bit rows

  - name: select-post-op-negative-condition
    why: As a post-op, select takes a negative condition for false; the binary primitive does not.
    example: matmul shape=9x33:33x19 post_ops=select:f32 isa=avx512_core
    evidence: jit_uni_binary_injector.cpp compares the condition by "greater than 0".
    since: 3.11.1
    driver: [binary, conv, deconv, gnorm, ip, lnorm, matmul, pool, reduction, resampling, softmax]
    where: {post_ops: "*select*"}
    fill: [random, edge]
    implementation: ["*jit*", "brg*"]
    fault: mismatch
    error: any

  - name: reorder-4-bit-odd-runs
    why: Two neighbours in row-major order are taken to share a byte, though the layout parts them.
    example: reorder shape=2x6x3x3 dtype=s4:f32 layout=bacd isa=avx2
    evidence: benchdnn 3.12.1 fails too. Since oneDNN commit ad0f5cb00d, the layout is refused.
    since: 3.11.1
    fixed: 3.13.0
    driver: reorder
    when: >-
      any(t.dtype in ('s4', 'u4', 'f4_e2m1') and any(prod(t.shape[at:]) % 2 and t.strides[at - 1] !=
      t.strides[at] * t.shape[at] for at in range(1, len(t.shape))) for t in (src, dst))
    implementation: "simple:any"
    fault: [mismatch, unwritten, out_of_bounds]
    error: any
