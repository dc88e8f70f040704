# Real defects of oneDNN. A range covers the releases between those that were seen to fail.
# docs/onednn-defects.md has a case and the evidence for each name.
version: 1
known_failures:
  # ---- binary, where

  - &permuted
    name: binary-permuted-unwritten
    why: With a broadcast and permuted axes, the output is never written (oneDNN PR 5540).
    driver: binary
    # The strides for which get_op_type finds no loop.
    when: >-
      src1.shape != dst.shape and not src0.blocks and src0.strides[1] != 1
      and (src0.strides[0] < src0.strides[1] or src0.strides[1] < src0.strides[2])
    implementation: "jit:uni"
    # An output that is also read holds no poison, so there it is wrong rather than unwritten.
    fault: &misplaced [unwritten, mismatch]
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *permuted
    driver: where
    where: {sources: "tensor:scalar"}
    when: >-
      not dst.blocks and dst.strides[1] != 1
      and (dst.strides[0] < dst.strides[1] or dst.strides[1] < dst.strides[2])
    versions: 3.11.1..3.13.4

  - <<: *permuted
    name: binary-transposed-post-op
    why: With permuted axes and a post-op's operand that is broadcast, the output is never written.
    when: >-
      any(1 < p.size < dst.size for p in operands) and not src0.blocks and src0.strides[1] != 1
      and (src0.strides[0] < src0.strides[1] or src0.strides[1] < src0.strides[2])

  - &binary
    name: binary-int8-result-layout
    why: An 8-bit dst is written as if it were laid out like src0.
    driver: binary
    when: >-
      dst.dtype in ('s8', 'u8') and dst.tag != 'any'
      and (dst.placement != src0.placement or dst.padded != src0.padded)
    implementation: "jit:uni"
    fault: &astray [unwritten, mismatch, out_of_bounds]
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *binary
    name: binary-int8-padded-crash
    why: From padded blocks of a wider type to an 8-bit dst, a post-op with an operand crashes.
    when: >-
      dst.dtype in ('s8', 'u8') and src0.dtype not in ('s8', 'u8') and src0.padded
      and len(operands) > 0
    fault: crash

  - <<: *binary
    name: binary-six-axes
    why: The order of the fifth and sixth axes is not looked at, and a source is misread.
    when: >-
      src0.shape == src1.shape and src0.strides != src1.strides
      and any(t.strides[4] < t.shape[5] and t.strides[1] != 1 for t in (src0, src1))
    fault: [unwritten, mismatch, out_of_bounds, crash]

  - <<: *binary
    name: binary-permuted-operand
    why: With an axis of 1, src1 is read as if it had another layout.
    when: >-
      1 in dst.shape and len(dst.axes) > 1 and src1.shape == src0.shape and src1.tag != 'any'
      and src1.placement == src0.placement and src1.strides[1:] != src0.strides[1:]
      and (src0.shape[-1] == src0.strides[1] == 1
      or any(1 < t.strides[at] < t.strides[at + 1]
      for t in (src0, src1) for at in range(1, len(dst.shape) - 1)))
    fault: mismatch

  - <<: *binary
    name: binary-int8-two-layouts
    why: With an 8-bit src0 and dst, a 32-bit src1 in another layout is misread.
    when: >-
      all(t.dtype in ('s8', 'u8') for t in (src0, dst)) and src1.dtype in ('f32', 's32')
      and src1.shape == src0.shape and src1.tag != 'any' and src1.strides[1:] != src0.strides[1:]
      and (src0.shape[1] if src0.strides[1] == 1 else prod(src0.shape[2:])) >= 4
    fault: mismatch

  - <<: *binary
    name: binary-post-op-trailing-ones
    why: An operand for each channel is found by the strides of axes of 1, and so is misread.
    when: >-
      any(p.axes == 'b' for p in operands) and dst.axes != 'b' and not src0.blocks
      and src0.strides[0] >= src0.strides[1] >= src0.strides[2]
      and (src0.strides[1] == 1 or src0.strides[0] < dst.size // dst.shape[0])
    fault: mismatch

  - <<: *binary
    name: binary-post-op-trailing-ones
    when: >-
      any(p.axes == 'b' for p in operands) and dst.axes != 'b' and dst.tag != 'any'
      and dst.strides != src0.strides and not dst.blocks

  - <<: *binary
    name: binary-division-sets-padding
    why: For an 8-bit dst, the padding of the blocks is divided too, and left other than zero.
    where: {alg: div, dtype: ["[su]8", "*:[su]8"]}
    when: src0.padded
    fault: mismatch
    reason: "*padding not zero"

  - <<: *binary
    name: binary-post-op-by-width
    why: An operand that varies only along the last axis is misread in most layouts, or for 8 bits.
    when: >-
      len(dst.shape) > 2 and any(1 < p.size == p.shape[-1] < dst.size and (not p.row_major
      or not src0.plain or src0.strides[1] == 1 or p.size > 16 and dst.dtype in ('s8', 'u8')
      or src1.shape == src0.shape and src1.tag != 'any' and src1.strides[1:] != src0.strides[1:])
      for p in operands)
    fault: &wild [unwritten, mismatch, out_of_bounds, crash]
    versions: 3.11.1..3.13.4

  # ---- post-ops and functions, in many drivers

  - &comparison
    name: comparison-post-op
    why: Up to AVX2, a comparison with an f32 operand overwrites a register that is in use.
    driver: binary
    where: {dtype: ["[su]8", "*:[su]8"]}
    when: &compares >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size >= 4
      for p in operands)
    implementation: "jit:uni"
    isa: &up_to_avx2 [sse41, avx, "avx2*"]
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *comparison
    driver: pool
    where: {alg: "avg*"}
    implementation: "jit_int:*"

  - <<: *comparison
    driver: softmax
    where: {}
    implementation: "jit:*"
    fault: *misplaced
    versions: 3.2.0..3.13.4

  - <<: *comparison
    driver: [matmul, ip]
    where: {bias: none}
    when: >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size >= 4
      for p in operands) and dst.shape[-1] > 80 and 'sum' not in case.post_ops
      and (dst.dtype != 'f32' or 'dst' in case.scales or 'dst' in case.zero_points)
    implementation: "gemm:jit*"
    isa: "avx2*"

  - &gelu
    name: gelu-erf-overflow
    why: Inputs above 1.7e38 give Inf, and +Inf gives NaN.
    driver: eltwise
    where: {alg: gelu_erf}
    implementation: "jit*"
    isa: ["avx512*", "avx10*"]
    fill: edge
    fault: mismatch
    versions: 3.2.0..3.13.4

  - <<: *gelu
    driver: [matmul, conv]
    where: {post_ops: "*gelu_erf*"}
    implementation: ["brg*", "brdgmm*", "jit*", "gemm*"]

  - &log
    name: log-of-subnormal
    why: log(1.4e-45) is -88.03, which is neither the answer (-103.28) nor that for a flushed input.
    driver: eltwise
    where: {alg: log, dtype: f32, dir: "fwd*"}
    implementation: "jit*"
    fill: edge
    fault: mismatch
    reason: &numbers "*are wrong, in*"
    versions: 3.0.0..3.13.4

  - <<: *log
    driver: [binary, conv, deconv, eltwise, ip, matmul, pool, reduction, resampling, softmax]
    where: {post_ops: ["log", "log+*", "*+log", "*+log+*"]}
    implementation: ["*jit*", "*brg*", "*brdgmm*"]
    reason: "*are wrong*"
    partial: true

  # An earlier step can make a subnormal of an ordinary number.
  - <<: *log
    driver: [binary, conv, deconv, eltwise, ip, matmul, pool, reduction, resampling, softmax]
    where: {post_ops: ["*pow*+log", "*pow*+log+*", "*square*+log", "*square*+log+*"]}
    implementation: ["*jit*", "*brg*", "*brdgmm*"]
    fill: random
    reason: "[1-9] of *"
    partial: true

  - &two_prelus
    name: two-prelu-post-ops
    why: Where the first slope is not needed, the second is looked up with the first's mask.
    driver: [binary, conv, eltwise, gnorm, ip, lnorm, matmul, pool, reduction, resampling, softmax]
    # Only a step between them can turn a positive value negative.
    where: {post_ops: "*prelu*+*+prelu*"}
    when: >-
      any(p.op == q.op == 'prelu' and p.shape != q.shape for p in operands for q in operands)
    implementation: "*ref*"
    fault: [mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *two_prelus
    driver: deconv
    implementation: "conv:any+*"

  - &slopes_refused
    name: prelu-post-op-refused
    why: A prelu post-op is accepted, but its slopes are refused when the primitive runs.
    driver: [binary, eltwise, pool, reduction, resampling, softmax]
    where: {post_ops: "*prelu*"}
    fault: error
    reason: "*execute returned invalid_arguments"
    versions: 3.0.0..3.2.0

  - <<: *slopes_refused
    driver: matmul
    implementation: "ref*"
    versions: 3.0.0..3.1.0

  - name: post-op-in-another-layout
    why: Unless dst is row-major, a post-op's row-major operand is read at the wrong place.
    driver: [pool, resampling]
    where: {layout: ["axb", "aB*"], post_ops: ["*:full*", "*:[fbsu]*[0-9]:[1-9]*"]}
    implementation: ["jit:*", "simple:any"]
    fault: [mismatch, out_of_bounds]
    versions: 3.0.0..3.2.0
    partial: true

  - name: bf16-padded-sum-leak
    why: A sum is padded with zero weights over a neighbour's data, whose Inf or NaN then leaks in.
    driver: [conv, deconv, ip, matmul]
    where: {dtype: "bf16*"}
    implementation: ["*brg*", "jit:*amx"]
    isa: ["avx512*", "avx10*"]
    fill: edge
    fault: mismatch
    reason: "*(all NaN)*"
    versions: 3.2.0..3.13.4
    partial: true

  # ---- eltwise

  - name: eltwise-s32-wraps
    why: Results from 2147483584 up become -2147483648, though conversions are said to saturate.
    driver: eltwise
    where: {alg: ["relu*", "linear*"], dtype: s32}
    implementation: "jit_int*"
    fill: [random, edge]
    fault: mismatch
    versions: 3.0.0..3.13.4

  # ---- conv, deconv

  - name: conv-int8-one-channel-padding
    why: The columns that touch the padding are wrong (oneDNN issue 5080).
    driver: conv
    where: {dtype: [s8, "s8:s8:*"]}
    # Where the kernel's rows are folded into the channels, and the copy pads with 0, not -128.
    when: >-
      len(src.shape) == 4 and wei.shape[-3] == 1 and wei.shape[-2] > 1 and dst.shape[-1] > 4
      and case.dilation == (1, 1) and case.pad[0] == 0
      and (case.pad[1] or (dst.shape[3] - 1) * case.stride[1] + wei.shape[-1] > src.shape[3])
    implementation: "brg*conv*:avx512*"
    fault: mismatch
    versions: 3.9.1..3.12.0
    partial: true

  - name: conv-int8-1x1-over-read
    why: With a stride, the 1x1 kernel reads past the end of src.
    driver: conv
    when: max(case.stride) > 1 and src.shape[1] % 8
    implementation: "jit_uni_int8_1x1:*"
    fill: random
    fault: out_of_bounds
    reason: "*past the end of src *"
    versions: 3.0.0..3.13.4
    partial: true

  - &few_channels
    name: conv-1x1-gradient-scratchpad
    why: With a stride and few channels, last, the gradient of the weights overruns the scratchpad.
    driver: [conv, deconv]
    where: {dir: bwd_weights}
    when: >-
      max(case.stride) > 1 and any(t.channels_last and t.tag != 'any' for t in (src, diff_dst))
      and min(prod(src.shape[2:]), prod(diff_dst.shape[2:])) > 1
      and (src if src.shape[2:] > diff_dst.shape[2:] else diff_dst).shape[1] < 8
    implementation: "*jit_1x1:*"
    fault: out_of_bounds
    reason: "*scratchpad*"
    versions: 3.11.1..3.13.4
    partial: true

  # Each thread then overruns into the next one's part.
  - <<: *few_channels
    where: {dir: bwd_weights, threads: ["[2-9]", "??*"]}
    fault: mismatch
    reason: "*diff_wei*"

  - name: conv-division-sets-padding
    why: A post-op that does not keep 0 for 0 and 0 leaves the padding of a blocked dst set.
    driver: conv
    when: >-
      any(p.op in ('div', 'eq', 'ge', 'le') for p in operands)
      and (dst.padded or dst.tag == 'any' and dst.shape[1] % 16)
    implementation: "jit_dw:*"
    fault: mismatch
    reason: "*padding not zero"
    versions: 3.0.0..3.13.4
    partial: true

  - name: conv-only-padding-crash
    why: If no window of a row reaches the image, the step for the bias or a post-op crashes.
    driver: conv
    when: >-
      (case.bias != 'none' or case.post_ops != 'none' or case.scales != 'none') and not any(
      0 <= at * case.stride[-1] + tap * case.dilation[-1] - case.pad[-1] < src.shape[-1]
      for at in range(dst.shape[-1]) for tap in range(wei.shape[-1]))
    implementation: "brg_conv_fwd:*"
    fault: crash
    reason: "*SIGSEGV*"
    versions: 3.11.1..3.12.1
    partial: true

  - name: conv-gradient-top-padding
    why: If every window starts in the padding above the image, the weights' gradient is wrong.
    driver: conv
    where: {dir: bwd_weights}
    when: (diff_dst.shape[-2] - 1) * case.stride[-2] < case.pad[-2]
    implementation: "jit:avx*"
    fault: *wild
    versions: 3.11.1..3.13.4
    partial: true

  - name: conv-post-op-layout
    why: An operand for each image and channel is read as if it were row-major.
    driver: [conv, deconv]
    when: any(1 < p.size < dst.size and not p.row_major and p.op != 'prelu' for p in operands)
    implementation: ["brg_conv*", "brgconv*", "brg_deconv*"]
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - name: conv-int8-post-op-one-pixel
    why: With one pixel in a row-major dst, an operand for each channel is misread.
    driver: conv
    when: >-
      any(p.axes == 'b' for p in operands) and dst.tag != 'any'
      and dst.strides[1] == dst.strides[2] == 1
    implementation: "jit_uni_int8*"
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - &image_stride
    name: conv-gemm-image-stride
    why: The GEMM kernel for the data's gradient accepts any stride between images, and misuses it.
    driver: conv
    where: {dir: bwd_data}
    when: >-
      any(t.strides[0] * t.shape[0] != t.size for t in (diff_src, diff_dst))
      and (case.groups > 1 or diff_dst.shape[0] > 1)
    implementation: "*x64:gemm:jit"
    fault: *astray
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *image_stride
    driver: deconv
    where: {dir: "fwd*"}
    when: >-
      any(t.strides[0] * t.shape[0] != t.size for t in (src, dst))
      and (case.groups > 1 or dst.shape[0] > 1)

  - name: conv-depthwise-bias-gradient
    why: A bf16 gradient of the bias is written in whole blocks, past its end.
    driver: conv
    where: {dir: bwd_weights, bias: bf16}
    when: diff_bias.size % 16
    implementation: "jit_dw:*"
    fault: out_of_bounds
    reason: "*past the end of diff_bias*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: conv-depthwise-sum-crash
    why: The SSE4.1 kernel adds the old output by an instruction that needs it aligned.
    driver: conv
    where: {post_ops: "*sum*"}
    when: dst.shape[1] % 4 and dst.shape[1] > 4
    implementation: "jit_dw:sse41"
    fault: crash
    reason: "*SIGSEGV*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: deconv-strided-post-op-over-read
    why: Where a row of dst is shorter than the stride, a post-op reads past its operand's end.
    driver: deconv
    when: dst.shape[-1] < case.stride[-1] and any(p.size > 1 for p in operands)
    implementation: "*brgconv_strided:*"
    fill: random
    fault: out_of_bounds
    reason: "*past the end of post*"
    versions: 3.13.4
    partial: true

  - name: conv-gemm-int8-axis-of-one
    why: With one channel or pixel in src or dst, the other is wrongly taken for channels-last.
    driver: [conv, deconv]
    when: >-
      any(t.tag != 'any' and (not t.channels_last or t.strides[-1] != t.shape[1])
      for t in (src, dst))
    implementation: "*gemm_s8[su]8s32:jit"
    fault: *astray
    versions: 3.11.1..3.13.4
    partial: true

  - name: conv-depthwise-tail-post-op
    why: In int8 depthwise convolution, the last channels misread an operand for each channel.
    driver: conv
    when: case.groups > 1 and dst.shape[1] % 8 and any(p.axes == 'b' for p in operands)
    implementation: "jit_uni_int8:*"
    fault: mismatch
    versions: 3.0.0..3.2.0
    partial: true

  - name: deconv-s8-wide-stride
    why: Where no input reaches two rows in turn, as with a wide stride, one is not zero.
    driver: deconv
    when: >-
      src.dtype == 's8' and any(min(case.stride[at], dst.shape[at]) > wei.shape[at] + 1
      or case.pad_end != 'none' and case.pad_end[at] < -1
      for at in range(-len(case.stride), -1))
    implementation: "jit_uni_int8:*"
    fault: [mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4
    partial: true

  - &extra_columns
    name: deconv-int8-extra-columns
    why: With a stride, padding at the left and extra columns at the right, one column is wrong.
    driver: deconv
    where: {pad_end: ["-?", "*x-?"]}
    when: case.pad[-1] % case.stride[-1] and dst.shape[-1] > 4
    implementation: "jit_uni_int8:*"
    fault: [mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *extra_columns
    when: case.pad[-1] % case.stride[-1]
    implementation: "jit_uni_int8:sse41"
    versions: 3.0.0..3.13.4

  - &deconv_gaps
    name: deconv-gaps-scratchpad
    why: The f32 copy of dst has room for its elements, but is indexed by offset, gaps included.
    driver: deconv
    when: >-
      dst.gaps and any(a != 'none' for a in (case.bias, case.post_ops, case.scales, case.zero_points))
    implementation: ["conv:any+ref:any", "ref:any"]
    fault: out_of_bounds
    reason: "*scratchpad*"
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *deconv_gaps
    when: dst.gaps and ('sum' in case.post_ops or 'src' in case.zero_points)
    fault: mismatch
    reason: "*"

  - name: deconv-bias-sets-padding
    why: With a bias, the padding of a dst in blocks of 4 is not zero.
    driver: deconv
    where: {post_ops: none, scales: none, zero_points: none}
    when: bias and dst.padded and dst.blocks == ((1, 4),)
    implementation: ["conv:any+ref:any", "ref:any"]
    fault: mismatch
    reason: "*padding not zero"
    versions: 3.0.0..3.13.4

  # ---- ip

  - &ip_order
    name: ip-one-output
    why: Weights whose channels come before their pixels are taken for channels-last, like src.
    driver: ip
    where: {dir: "fwd*"}
    when: >-
      src.shape[1] > 1 and prod(src.shape[2:]) > 1 and (src.tag == 'any' or src.channels_last)
      and wei.order[0] == 'b'
    implementation: ["brg_matmul:*", "gemm:jit*"]
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *ip_order
    name: ip-int8-images
    why: Left to choose the weights' layout for GEMM, it picks another order than that of src.
    where: {dir: fwd}
    when: >-
      src.shape[1] > 1 and prod(src.shape[2:]) > 1 and (src.tag == 'any' or src.channels_last)
      and wei.tag == 'any'
    implementation: "gemm:jit*"

  - &gemm_refuses
    name: gemm-refuses-to-run
    why: A transposed result is accepted, but GEMM then refuses its stride.
    driver: ip
    when: diff_src.strides[0] == 1 and diff_src.size > diff_src.shape[0]
    implementation: "x64:gemm:jit"
    fault: error
    reason: "*execute returned invalid_arguments"
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *gemm_refuses
    where: {dir: bwd_weights}
    when: src.strides[0] == src.shape[0] == 1 and src.size > 1

  - <<: *gemm_refuses
    driver: matmul
    when: dst.strides[-2] < dst.shape[-1]
    implementation: "gemm:jit*"
    versions: 3.0.0..3.12.1

  - &ip_transposed
    name: ip-gradient-one-row
    why: Where GEMM does not refuse it, a transposed diff_src is wrong after its first element.
    driver: ip
    when: diff_src.strides[0] == 1 and diff_src.size > diff_src.shape[0]
    implementation: "x64:gemm:jit"
    fault: *astray
    versions: 3.0.0..3.2.0
    partial: true

  # Later releases come to that kernel less often.
  - <<: *ip_transposed
    versions: 3.11.1..3.13.4

  # ---- matmul

  - name: matmul-post-op-over-read
    why: The kernel reads past the end of a comparison's operand (oneDNN PR 5536).
    driver: [matmul, conv]
    when: >-
      any(p.op in ('eq', 'ne', 'ge', 'gt', 'le', 'lt') and p.dtype == 'f32' and p.size > 1
      for p in operands)
    implementation: ["*jit*", "*brg*", "*brdgmm*"]
    isa: ["avx512*", "avx10*"]
    fill: random
    fault: out_of_bounds
    reason: "*past the end of post*"
    versions: 3.9.1..3.12.1
    partial: true

  - name: matmul-int8-gaps
    why: With one column, the int8 GEMM kernel writes into the gaps between the rows of dst.
    driver: matmul
    when: dst.shape[-1] == 1 and dst.shape[-2] > 1 and dst.strides[-2] > 1
    implementation: "gemm:jit"
    fault: out_of_bounds
    reason: "*gap of dst*"
    versions: 3.11.1..3.13.4
    partial: true

  - &matmul_operand
    name: matmul-post-op-layout
    why: A post-op's operand is read as if it were row-major.
    driver: matmul
    when: any(not p.row_major and (p.op != 'prelu' or p.size < dst.size) for p in operands)
    implementation: ["brg_matmul:*", "gemm:jit*"]
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *matmul_operand
    name: matmul-post-op-offset
    why: In a batch whose dst is permuted, has gaps or is sized at run time, an operand is misread.
    when: >-
      any(p.size > 1 for p in operands) and len(dst.shape) > 2 and not dst.plain
    fault: [crash, mismatch, out_of_bounds]

  - <<: *matmul_operand
    name: matmul-post-op-offset
    where: {runtime: "*[1-9]*"}
    when: any(p.size > 1 for p in operands) and len(dst.shape) > 2
    implementation: "gemm:jit*"
    fault: [crash, mismatch, out_of_bounds]

  - &brgemm
    name: matmul-merged-batch
    why: Batches that share their weights and end in an axis of 1 are written at wrong offsets.
    driver: matmul
    when: >-
      len(dst.shape) == 4 and dst.shape[0] > 1 and dst.shape[1] == 1 and wei.shape[0] == 1
      and dst.shape[2] >= 8
    implementation: "brg_matmul:*"
    fault: *wild
    versions: 3.12.1
    partial: true

  - <<: *brgemm
    name: matmul-batch-strides
    why: With several batch axes, each matrix is found by the stride of the last one alone.
    when: >-
      any(t.shape[at] > 1 and t.strides[at] != prod(t.shape[at + 1:-2]) * t.strides[-3]
      and (t is wei or 1 in dst.shape[:-2] or len(dst.shape) > 4)
      for t in (src, wei, dst) for at in range(len(dst.shape) - 3))
    versions: 3.11.1..3.12.1

  - <<: *brgemm
    name: matmul-heads-inside
    why: With a first of four axes of size 1 and the second inside a matrix, factors are misread.
    when: >-
      len(dst.shape) == 4 and any(t.order in ('cbd', 'dbc', 'cb', 'db')
      and (t.strides[0] < t.size or t.dtype != src.dtype) for t in (src, wei))
    versions: 3.11.1..3.13.4

  - <<: *brgemm
    name: matmul-batch-gaps
    why: Gaps between the weights of a batch are ignored if they have one row.
    when: >-
      prod(wei.shape[:-2]) > 1 and wei.shape[-2] == 1 and wei.gaps
    versions: 3.11.1..3.12.1

  - <<: *brgemm
    name: matmul-decompression-permuted
    why: With one row, a dst whose last two axes are swapped is written at wrong offsets.
    when: len(dst.shape) > 2 and dst.shape[-2] == 1 and dst.strides[-2] < dst.shape[-1]
    versions: 3.11.1..3.12.1

  - <<: *brgemm
    name: matmul-decompression-permuted
    where: {runtime: "*[1-9]*"}
    when: len(dst.shape) > 2 and dst.shape[-2] == 1 and dst.strides[-2] < dst.shape[-1]
    implementation: "gemm:jit"
    fault: unwritten
    versions: 3.11.1..3.12.1

  - <<: *brgemm
    name: matmul-4-bit-odd-columns
    why: 4-bit weights with an odd number of columns, or transposed of rows, are misread.
    when: >-
      wei.dtype in ('s4', 'u4') and (wei.shape[-1] % 2 and (wei.shape[-2] % 2 or not wei.plain)
      or wei.shape[-2] % 2 and wei.strides[-1] > 1 and not wei.blocks)
    fault: [mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4

  - <<: *brgemm
    name: matmul-4-bit-zero-points
    why: With float src and s8 weights, 4-bit zero points are misread in some columns.
    when: wei.dtype == 's8' and wei_zero.dtype in ('s4', 'u4') and wei_zero.shape[-1] > 1
    fault: mismatch
    versions: 3.11.1..3.13.4

  - <<: *brgemm
    name: matmul-s32-zero-points-crash
    why: With f32 src, an s32 zero point for each column gives an illegal instruction.
    when: src.dtype == 'f32' and wei_zero.dtype == 's32' and wei_zero.shape[-1] > 1
    isa: *up_to_avx2
    fault: crash
    reason: "*SIGILL*"
    versions: 3.11.1..3.13.4

  - <<: *brgemm
    name: matmul-long-sum-scratchpad
    why: With a sum post-op after more than 1024 terms, one row overruns the scratchpad.
    where: {post_ops: "*sum*"}
    when: src.shape[-1] > 1024 and dst.shape[-2] == 1 and dst.shape[-1] > 16
    fault: out_of_bounds
    reason: "*scratchpad*"
    versions: 3.11.1..3.12.1

  - <<: *brgemm
    name: matmul-one-column-post-op
    why: In a batch of transposed matrices times vectors, a broadcast operand is misread.
    when: >-
      len(dst.shape) == 3 and dst.shape[0] > 1 and dst.shape[2] == 1 and src.strides[1] == 1
      and src.shape[2] > 1 and any(1 < p.size < dst.size for p in operands)
    fault: [mismatch, out_of_bounds]
    versions: 3.13.4

  - &along_sum
    name: matmul-scales-along-the-sum
    why: Scales of wei that vary along the sum are misread, if they have no groups or one column.
    driver: matmul
    when: >-
      wei_scale.shape[-2] == wei.shape[-2] > 1
      and (wei_scale.shape[-1] == 1 or src.dtype != 'f32' or wei.dtype == 'f32')
    implementation: ["brg_matmul:*", "gemm:jit*"]
    fault: [mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *along_sum
    where: {dtype: "f32:[su][48]:*", scales: "*wei:1:*"}
    when: wei_scale.shape[-1] == 1 < wei.shape[-1]

  - <<: *along_sum
    name: matmul-src-scale-on-integer-weights
    why: With a scale of src, the result is wrong if those of integer weights run along the sum.
    where: {dtype: "f32:[su][48]:*"}
    when: src_scale.size > 0 and ('wei:3' in case.scales or wei_scale.shape[-2] > 1)
    implementation: "brg_matmul:*"
    fault: mismatch
    versions: 3.11.1..3.12.1

  - name: matmul-e8m0-scales
    why: An e8m0 scale of integer weights is accepted, and read as another type.
    driver: matmul
    where: {dtype: ["f32:[su][48]:*", "*f16:[su][48]:*"], scales: "*e8m0*"}
    implementation: "brg_matmul:*"
    fault: [mismatch, out_of_bounds, crash]
    versions: 3.11.1..3.13.4

  # ---- bnorm, lnorm, lrn

  - name: bnorm-gaps-workspace
    why: The workspace has a byte for each element, but is indexed by offset, gaps included.
    driver: bnorm
    where: {flags: "*R", dir: [fwd_train, "bwd*"]}
    when: src.gaps
    implementation: "ref:*"
    fault: out_of_bounds
    reason: "*workspace*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: rms-norm-gradient
    why: The backward pass of RMS norm subtracts the mean gradient, as that of layer norm must.
    driver: lnorm
    where: {dir: "bwd*", flags: [M, CM, HM, CHM]}
    fault: mismatch
    reason: "*of diff_src are wrong*"
    versions: 3.11.1..3.13.4

  - name: lnorm-sum-ignored
    why: A sum post-op is accepted, and the old output is not added.
    driver: lnorm
    where: {post_ops: "*sum*"}
    fault: mismatch
    versions: 3.11.1..3.12.1

  - &lnorm_layout
    name: lnorm-result-layout
    why: The result is written as if it were dense and laid out like src.
    driver: lnorm
    when: src.gaps or dst.tag != 'any' and dst.placement != src.placement
    implementation: ["jit:uni", "simple:any"]
    fault: *wild
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *lnorm_layout
    when: any(t.gaps or t.tag != 'any' and t.placement != src.placement for t in (diff_src, diff_dst))

  - <<: *lnorm_layout
    name: lnorm-post-op-offset
    why: Unless dst and a post-op's operand are row-major, the operand is read at the wrong place.
    when: >-
      any(p.size > 1 and not (p.row_major and src.plain and dst.plain) for p in operands)
    fault: [mismatch, out_of_bounds, crash]
    versions: 3.11.1..3.13.4

  - &lnorm_padding
    name: lnorm-padding-unset
    why: The padding of a blocked output is not set to zero.
    driver: lnorm
    when: (src if dst.tag == 'any' else dst).padded
    implementation: "ref:any"
    fault: mismatch
    reason: "*dst's padding not zero"
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *lnorm_padding
    where: {dir: fwd_train}
    when: variance.padded or variance.tag == 'any' and src.padded
    reason: ["*mean's padding not zero", "*variance's padding not zero"]

  - name: lrn-even-window
    why: Within a channel, a window of even size is not the one that the reference kernel has.
    driver: lrn
    where: {alg: within, size: "*[02468]"}
    implementation: "jit:*"
    fault: mismatch
    versions: 3.0.0..3.13.4

  # ---- pool

  - name: pool-int8-post-op-wraps
    why: A post-op's result above 2^31 becomes the type's least value, not its greatest.
    driver: pool
    where: {alg: "avg*", post_ops: ["*:[fs]32*", "*pow*", "*exp*", "*square*"]}
    implementation: "jit_int:*"
    fill: [random, edge]
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - &bf16_sums
    name: pool-bf16-average-gradient
    why: Where windows overlap, the gradient is added up in bf16, though f32 is documented.
    driver: pool
    where: {alg: "avg*", dir: bwd_data, dtype: bf16}
    when: any(case.kernel[at] > case.stride[at] for at in range(len(case.kernel)))
    implementation: "jit:avx512*"
    fault: mismatch
    reason: *numbers
    versions: 3.2.0..3.13.4
    partial: true

  - <<: *bf16_sums
    name: pool-bf16-max-gradient
    where: {alg: max, dir: bwd_data, dtype: bf16}
    fill: [random, edge]
    versions: 3.2.0

  - name: pool-gradient-gaps
    why: The backward pass zeroes diff_src as if it were dense.
    driver: pool
    when: diff_src.gaps
    implementation: "ref:any"
    fault: out_of_bounds
    reason: "*gap of diff_src*"
    versions: 3.2.0..3.13.4
    partial: true

  - name: pool-max-starts-at-dst-limit
    why: The running max starts at the least value of dst's type, before the post-ops.
    driver: pool
    where: {alg: max, dtype: "*:[su]8"}
    when: case.post_ops != 'none' and src.dtype != 'u8'
    implementation: "ref:any"
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - name: pool-int8-before-start
    why: With few channels, masked moves start before the buffer, and fault at a page's start.
    driver: pool
    when: src.dtype in ('s8', 'u8') and src.shape[1] < 32
    implementation: "jit_int:avx2"
    fill: edge
    fault: out_of_bounds
    reason: ["read or wrote ? bytes before *", "read or wrote [1-3]? bytes before *"]
    versions: 3.0.0..3.13.4
    partial: true

  # ---- prelu

  - &prelu
    name: prelu-integer-slopes-crash
    why: With a long run of integer slopes, the kernel holds an illegal instruction.
    driver: prelu
    when: src.dtype == 'f32' and wei.dtype in ('s8', 'u8', 's32') and wei.size >= 16
    implementation: jit_uni
    isa: *up_to_avx2
    fault: crash
    reason: "*SIGILL*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: prelu-gradient-unwritten
    why: For some broadcasts of the slopes, the backward pass never writes diff_src.
    driver: prelu
    where: {dir: bwd}
    when: len(src.shape) == 4 and wei.shape[1:3] == src.shape[1:3] and wei.axes in ('bc', 'c')
    implementation: "ref:any"
    fault: unwritten
    versions: 3.11.1..3.13.4
    partial: true

  - &prelu_walk
    name: prelu-stride-of-one
    why: The stride of an axis of size 1 means nothing, yet it decides how the kernel walks.
    driver: prelu
    when: src.size == 1 and min(src.strides) > 1
    implementation: jit_uni
    fault: unwritten
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *prelu_walk
    name: prelu-permuted-channels
    why: With a slope for each channel, a permuted src is taken for row-major or channels-last.
    when: >-
      wei.axes == 'b' and not (src.blocks or src.gaps or src.row_major or src.channels_last)
      and src.strides[0] >= src.strides[1] > 1 and src.strides[1] * src.shape[1] != src.strides[0]
    fault: mismatch

  - <<: *prelu_walk
    name: prelu-blocks-of-four
    why: With slopes of the shape of src, the length of the last vector ignores the padding.
    when: >-
      src.padded and src.blocks == ((1, 4),) and wei.shape == src.shape
      and src.size // src.shape[1] % 2 and (src.shape[1] + 3) // 4 % 2
    fault: *astray

  # ---- cast, reorder, concat

  - name: reorder-to-s32-wraps
    why: Values from 2147483648 up become -2147483648, though conversions are said to saturate.
    driver: cast
    where: {dtype: "f32:s32"}
    implementation: "jit:uni"
    fill: edge
    fault: mismatch
    versions: 3.0.0..3.1.0

  - name: reorder-integers-to-4-bits-unwritten
    why: The reorder is accepted and reports success, but writes nothing; under SSE4.1, whole bytes.
    driver: [cast, reorder]
    where: {dtype: ["[su]*:[su]4", "[su]*:f4_e2m1", "[su]*:s64", "[su]*:e8m0"]}
    implementation: "jit_direct_copy:*"
    fault: [unwritten, mismatch, out_of_bounds]
    versions: 3.11.1..3.13.4

  - &select
    name: select-unlisted-types-unwritten
    why: Types that the binary page does not list are accepted, and nothing is written.
    driver: where
    where: {dtype: [s64, s4, u4]}
    implementation: "ref:*"
    fault: unwritten
    versions: 3.11.1..3.13.4

  - <<: *select
    when: dst.blocks
    fault: mismatch

  - &split_axes
    name: reorder-scales-on-split-axes
    why: Of scales along axes that are not neighbours, only some are read.
    driver: reorder
    where:
      scales: ["dst:[59]*", "dst:1[013789]*", "dst:2[01235679]*", "dst:3[3-9]*", "dst:4[0-79]*",
        "dst:61*"]
    implementation: ["jit:uni", "simple:any"]
    fault: *astray
    versions: 3.0.0..3.13.4
    partial: true

  - <<: *split_axes
    where: {scales: ["*src:1[19]", "*src:2[237]", "*src:3[589]", "*src:4[3-7]", "*src:5[1459]"]}
    implementation: "jit:uni"

  - &packing
    name: reorder-to-4-bits-ignores
    why: A reorder from f32 to 4 bits accepts scales, a sum and gaps, and ignores them.
    driver: reorder
    where: {dtype: ["f32:[su]4", "f32:f4_e2m1"]}
    when: case.scales != 'none' or case.post_ops != 'none'
    implementation: "simple:any"
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *packing
    driver: [reorder, cast]
    when: dst.gaps
    fault: out_of_bounds

  - name: reorder-4-bits-permuted
    why: To or from 4 bits, a permuted layout with an axis of 1 is taken for row-major.
    driver: [reorder, cast]
    where: {dtype: ["*[su]4*", "*f4_e2m1*"]}
    when: any(t.shape[-1] == t.strides[-1] == 1 and not t.row_major for t in (src, dst))
    implementation: "simple:any"
    fault: *misplaced
    versions: 3.11.1..3.13.4
    partial: true

  - name: reorder-8x8-zero-points
    why: The kernel that transposes 8 by 8 elements ignores zero points.
    driver: reorder
    where: {zero_points: "*:*"}
    when: sum(n == 8 for n in src.shape) > 1 and src.order[-1] != dst.order[-1]
    implementation: "jit:uni"
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - name: reorder-sum-unaligned-crash
    why: With SSE4.1, the old s32 output is read by an instruction that needs it aligned.
    driver: reorder
    where: {dtype: [s32, "*:s32"], post_ops: "sum*"}
    when: dst.size > 4 and (dst.size % 4 or dst.gaps or dst.placement != src.placement)
    implementation: "jit:uni"
    isa: sse41
    fault: crash
    reason: "*SIGSEGV*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: reorder-sum-unscaled
    why: One kernel does not divide the old output by the scale of dst, as the others do.
    driver: reorder
    where: {dtype: f32, post_ops: "sum*"}
    when: dst_scale.size == 1 and src.placement[1:] == dst.placement[1:]
    implementation: "simple:any"
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - name: reorder-zero-point-wraps
    why: Adding a zero point to an s32 wraps, though conversions are said to saturate.
    driver: reorder
    where: {dtype: ["s32", "s32:*"], zero_points: "*:*"}
    implementation: "jit:uni"
    fill: edge
    fault: mismatch
    versions: 3.0.0..3.13.4
    partial: true

  - name: concat-empty-blocks-crash
    why: Empty sources that are joined along a blocked axis crash it.
    driver: concat
    where: {axis: "1", shape: "*:*"}
    when: dst.size == 0 and dst.blocks
    implementation: "ref:*"
    fault: crash
    reason: "*SIGSEGV*"
    versions: 3.0.0..3.13.4
    partial: true

  - name: concat-empty-crash
    why: An empty source, in another layout than dst, divides by zero.
    driver: concat
    where: {shape: ["0x*", "*:0x*", "*x0:*", "*x0"], axis: ["0", "1"], layout: "*:*"}
    when: len(dst.shape) <= 3 and dst.dtype == 'f32'
    implementation: "ref:*"
    fault: crash
    reason: "*SIGFPE*"
    versions: 3.0.0..3.12.1
    partial: true

  # ---- resampling

  - &resampling
    name: resampling-axis-of-one
    why: The stride of a last axis of size 1 is taken for the distance between two pixels.
    driver: resampling
    when: >-
      src.shape[-1] == 1 and not src.blocks and src.strides[-1] != src.shape[1]
      and (src.channels_last or src.strides[-1] != 1)
    implementation: "jit:*"
    fault: *wild
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *resampling
    when: >-
      src.shape[-1] == 1 and not src.blocks
      and src.strides[-1] != (src.shape[1] if src.channels_last and not src.row_major else 1)
    implementation: "simple:any"

  - <<: *resampling
    when: >-
      diff_src.shape[-1] == 1 and not diff_src.blocks and diff_src.strides[-1]
      != (diff_src.shape[1] if diff_src.channels_last and not diff_src.row_major else 1)
    implementation: "simple:any"

  - <<: *resampling
    name: resampling-post-op-one-pixel
    why: With one image, of one pixel or a short stride, an operand for each channel is misread.
    when: >-
      any('b' in p.axes for p in operands) and dst.shape[0] == 1
      and (prod(dst.shape[2:]) == 1 or dst.strides[0] < dst.size or src.strides[0] < src.size)
    versions: 3.0.0..3.13.4

  - <<: *resampling
    when: >-
      any('b' in p.axes for p in operands) and dst.strides[1] == 1
      and any(dst.shape[at] == dst.strides[at] == 1 for at in range(2, len(dst.shape)))
    fault: [mismatch, out_of_bounds]

  - &wide_blocks
    <<: *resampling
    name: resampling-post-op-wide-blocks
    why: In blocks wider than a vector, an 8-bit dst misreads an operand for each channel.
    when: >-
      src.blocks == ((1, 16),) and dst.shape[1] > 8 and dst.dtype in ('s8', 'u8')
      and any(p.axes == 'b' for p in operands)
    isa: *up_to_avx2
    fault: [mismatch, out_of_bounds]
    versions: 3.0.0..3.13.4

  - <<: *wide_blocks
    when: >-
      src.blocks and dst.shape[1] > 4 and dst.dtype in ('s8', 'u8')
      and any(p.axes == 'b' for p in operands)
    implementation: ["jit:sse41", "jit:avx"]

  # ---- softmax

  - name: softmax-bf16-rounds-twice
    why: The steps are held in dst, which later releases do only in the relaxed mode.
    driver: softmax
    where: {dir: "fwd*", dtype: "*bf16"}
    isa: ["avx512*", "avx10*"]
    fill: [random, edge]
    fault: mismatch
    reason: "*are wrong, in*"
    versions: 3.2.0
    partial: true

  - name: softmax-stride-of-one
    why: The stride of an axis of size 1 means nothing, yet it decides how the kernel walks.
    driver: softmax
    when: not src.blocks and src.shape[case.axis] == 1 and src.strides[case.axis] > src.size
    implementation: "jit:*"
    fault: *misplaced
    versions: 3.11.1..3.13.4
    partial: true

  - name: softmax-u8-blocks
    why: Along a blocked axis of more than one block, the last one partly filled, u8 is wrong.
    driver: softmax
    when: dst.dtype == 'u8' and src.padded and src.shape[1] > src.blocks[0][1]
    implementation: "jit:*"
    fault: mismatch
    versions: 3.11.1..3.13.4
    partial: true

  - name: softmax-gradient-layout
    why: The backward pass writes diff_src as if it were laid out like diff_dst.
    driver: softmax
    when: >-
      diff_src.tag != 'any' and (diff_src.placement != diff_dst.placement
      and prod(dst.shape[case.axis:][1:]) == diff_dst.strides[case.axis] == 1 and not diff_dst.gaps
      or diff_src.placement != diff_dst.placement and diff_dst.blocks
      or (diff_src.padded or diff_dst.padded) and diff_src.tag != diff_dst.tag)
    implementation: "ref:any"
    fault: *astray
    versions: 3.0.0..3.13.4
    partial: true

  - &softmax_operand
    name: softmax-post-op-offset
    why: Unless dst is row-major with no axis of 1, an operand can be read at the wrong place.
    driver: softmax
    when: >-
      any(1 < p.size < dst.size for p in operands) and not src.blocks
      and (src.strides[0] != src.strides[1] * src.shape[1] and src.strides[1] > 1
      or src.strides[0] * src.shape[0] < src.size or src.strides[1] == src.strides[2] == 1)
    implementation: "jit:*"
    fault: *wild
    versions: 3.11.1..3.13.4
    partial: true

  - <<: *softmax_operand
    when: >-
      any(p.size > 1 for p in operands) and (src.padded or not src.row_major) and not src.gaps
      and prod(src.shape[case.axis:][1:]) == 1 and (src.blocks or src.strides[case.axis] == 1)
      and (dst.tag == 'any' or dst.placement == src.placement)
    implementation: "ref:any"

  - name: softmax-post-op-per-channel
    why: Along the last axis, an operand for each channel is misread.
    driver: softmax
    where: {axis: "-1"}
    when: any(p.axes == 'b' for p in operands)
    implementation: "jit:*"
    fault: [mismatch, out_of_bounds]
    versions: 3.2.0
    partial: true
