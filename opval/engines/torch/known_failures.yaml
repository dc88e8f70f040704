# PyTorch's defects, by cause. Each has a witness in plain PyTorch, under its own name, in
# tests/support/torch_witnesses.py. Those in 16 bits do not excuse a widened case.
version: 2
met: 2.16.0
known_failures:
  # ---- Wrong values on the CPU

  - &on_edges
    name: hardswish-overflow
    why: It multiplies by 6 before it divides by 6, so inputs above 5.7e37 give Inf.
    example: eltwise shape=999 alg=hardswish dtype=bf16
    evidence: 2^126 gives Inf.
    since: 2.11.0
    driver: eltwise
    where: {alg: hardswish, dir: "fwd*"}
    isa: [default, "avx*", cuda]
    fill: edge
    fault: mismatch
    error: any
    forms:
      - driver: &fusing [binary, bnorm, conv, deconv, eltwise, gnorm, ip, lnorm, lrn, matmul, pool,
          prelu, reduction, reorder, resampling, shuffle, softmax]
        where: {post_ops: "*hardswish*"}

  - <<: *on_edges
    name: gelu-erf-overflow
    why: With AVX-512, oneDNN's kernel gives Inf for inputs above 1.7e38, and NaN for +Inf.
    example: eltwise shape=1024 alg=gelu_erf
    evidence: PyTorch issue 185770.
    where: {alg: gelu_erf, dir: "fwd*"}
    implementation: ["*oneDNN*jit:avx512*", "*oneDNN*jit:avx10*"]
    isa: &cpu [default, "avx*"]
    forms:
      - {driver: glu, where: {alg: gelu_erf}}
      - {driver: *fusing, where: {post_ops: "*gelu_erf*"}}

  - name: conv-bf16-neighbour-leak
    why: oneDNN pads a bf16 sum with zero weights over a neighbour, whose Inf or NaN then leaks in.
    example: conv shape=2x3x12x12:16x3x5x5 dtype=bf16 layout=axb pad=1
    evidence: A NaN pixel reaches outputs whose window does not hold it.
    since: 2.11.0
    driver: [conv, deconv]
    where: {dtype: bf16}
    implementation: ["bfloat16*oneDNN*brg*:avx*", "bfloat16*oneDNN*jit_bf16:*"]
    fill: edge
    fault: mismatch
    reason: "*(all NaN)*"
    error: any

  - name: gnorm-channels-last-variance
    why: With channels last, the variance is the mean square less the squared mean, which cancels.
    example: gnorm shape=31x4x1x4 groups=2 layout=axb
    evidence: Data of spread 1 around 2048 is wrong in the first digit, and right in row-major.
    since: 2.11.0
    driver: gnorm
    where: {dir: "fwd*"}
    implementation: ["*channels last*", "*strided*"]
    isa: *cpu
    fill: edge
    fault: mismatch
    error: any

  - name: lnorm-backward-scale-cancels
    why: It normalises as x * r - mean * r, which cancels where the mean is far above the spread.
    example: lnorm shape=4096x1 dir=bwd flags=CH
    evidence: A row of one large element gives scale a gradient other than 0.
    since: 2.11.0
    driver: lnorm
    where: {dir: bwd}
    when: src.shape[-1] == 1
    isa: *cpu
    fill: [random, edge]
    fault: mismatch
    reason: "*of diff_scale*"
    error: any
    forms:
      - {driver: gnorm, when: "prod(src.shape[1:]) == case.groups"}

  - name: lnorm-backward-src-cancels
    why: The gradient of src is a * dy + b * x + c, whose last terms cancel in a row that is nearly constant.
    example: lnorm shape=4099x5 dir=bwd_data dtype=f16 flags=CH
    evidence: In f32, rows of 1983 are off by 1.6, and rows of 0 by 0.0001.
    since: 2.16.0
    driver: [lnorm, gnorm]
    where: {dir: "bwd*", flags: [none, C, H, CH]}
    isa: *cpu
    fill: edge
    fault: mismatch
    reason: "*of diff_src*"
    error: 0.05
    share: 0.3
    forms:
      # In 16 bits, two elements are often equal by chance.
      - &of_two
        driver: gnorm
        when: prod(src.shape[1:]) == 2 * case.groups
        implementation: ["float16*", "bfloat16*"]
        fill: [random, edge]
        error: any
        share: 0.01
      # These sizes include what lnorm-backward-16-bit-sums does to the other outputs.
      - driver: lnorm
        where: {dir: bwd, flags: [C, H, CH]}
        implementation: ["float16*", "bfloat16*"]
        error: 0.5
        share: 1
      - {<<: *of_two, driver: lnorm, when: "src.shape[-1] == 2 and src.size > 2000", share: 1}

  - name: conv-1x1-gradient-overrun
    why: With a stride and under 8 channels, last, oneDNN's AVX2 kernel for the weights' gradient overruns the heap.
    example: conv shape=2x4x64x64:8x4x1x1 dir=bwd_weights isa=avx2 layout=axb stride=2
    evidence: Plain PyTorch dies of SIGSEGV. It is oneDNN's conv-1x1-gradient-scratchpad.
    since: 2.16.0
    driver: [conv, deconv]
    where: {dir: bwd_weights}
    when: >-
      max(case.stride) > 1 and prod(case.shape[1][2:]) == 1 and
      any(t.channels_last and t.tag != 'any' for t in (src, diff_dst)) and
      (src if src.shape[2:] > diff_dst.shape[2:] else diff_dst).shape[1] < 8
    isa: *cpu
    fault: crash
    forms:
      # With several threads, each overruns into the next one's part.
      - {implementation: "*jit_1x1:avx2*", fault: mismatch, reason: "*of diff_wei*", error: any}

  - name: pool-backward-f16-count
    why: An average's gradient is divided by a count in f16, which is Inf from 65520 elements on.
    example: pool shape=1x3x263x263 alg=avg_p dir=bwd_data dtype=f16 kernel=263
    evidence: A gradient of 60000 over 263x263 elements gives 0, not 0.87.
    since: 2.16.0
    driver: pool
    where: {alg: "avg*", dir: bwd_data, dtype: f16}
    when: prod(case.kernel) >= 65520
    implementation: "float16*"
    isa: *cpu
    fault: mismatch
    error: any

  - name: logsoftmax-f16-overflow
    why: The sum of the exponentials is held in f16, so one of 65520 or more makes the whole row -Inf.
    example: softmax shape=2x70001 alg=logsoftmax dtype=f16
    evidence: 70001 zeros give -Inf, not -11.16.
    since: 2.16.0
    driver: softmax
    where: {alg: logsoftmax, dir: "fwd*", axis: "-1", dtype: f16}
    when: src.shape[-1] >= 65520
    implementation: "float16*"
    isa: *cpu
    fault: mismatch
    error: any

  - name: sdpa-nan-query
    why: With no mask tensor and fewer keys than a vector holds, a query with a NaN gives 0.
    example: sdpa shape=1x9x8x16:1x3x3x16:1x3x3x16
    evidence: PyTorch issue 141128 has the same symptom. The math back end gives NaN.
    since: 2.11.0
    driver: sdpa
    where: {dir: "fwd*", mask: [none, "causal*"]}
    when: case.shape[1][2] < 16 or case.shape[0][2] < 16 and case.mask == 'causal'
    implementation: "*flash*"
    isa: *cpu
    fill: edge
    fault: mismatch
    error: any
    share: 0.15

  - name: sdpa-causal-scale
    why: With a causal mask, a scale of 0 or below gives NaN.
    example: sdpa shape=1x1x9x8:1x1x19x8:1x1x19x8 mask=causal scale=-0.2
    evidence: Tensors of ones give NaN at a scale of -1.
    since: 2.11.0
    driver: sdpa
    where: {mask: "causal*", scale: ["0", "-*"]}
    implementation: "*flash*"
    isa: *cpu
    fault: mismatch
    reason: "*(all NaN)*"
    error: any

  # ---- Casts

  - &cast
    name: cast-integer-rounds-twice
    why: Wide integers reach narrow floats by way of f32.
    example: cast shape=631x641 dtype=s64:bf16
    evidence: 2^40 + 2^32 + 1 gives 2^40 in bf16, not 2^40 + 2^33.
    since: 2.11.0
    driver: cast
    where: {dtype: ["[su]64:bf16", "[su]32:bf16"]}
    isa: [default, "avx*", cuda]
    fill: [random, edge]
    fault: mismatch
    error: 0.008
    forms:
      - {where: {dtype: ["[su]64:e8m0", "[su]32:e8m0"]}, error: 1, share: 0.3}

  - <<: *cast
    name: cast-f64-rounds-twice
    why: f64 reaches narrow floats by way of f32.
    example: cast shape=9x130 dtype=f64:bf16
    evidence: 1 + 2^-8 + 2^-40 gives 1 in bf16, not 1 + 2^-7.
    fixed: 2.16.0
    where: {dtype: ["f64:f16", "f64:bf16", "f64:f8_*", "f64:e8m0"]}
    error: any
    share: 0.3
    forms: []

  - <<: *cast
    name: cast-e8m0-subnormal
    why: Anything between 2^-127 and 2^-126 is rounded up.
    example: cast shape=29x130 dtype=f32:e8m0
    evidence: 1.1 * 2^-127 gives 2^-126.
    fixed: 2.16.0
    where: {dtype: ["f64:e8m0", "f32:e8m0", "bf16:e8m0"]}
    error: 1
    share: 0.3
    forms: []

  # ---- Sums in 16 bits on the CPU. Their error grows with the number of terms.

  - &sums
    name: pool-backward-16-bit-sums
    why: Where windows overlap, their gradients are added up in 16 bits.
    example: pool shape=2x9x9x9 dir=bwd_data dtype=bf16 kernel=3
    evidence: In bf16, 400 gradients of 1 add up to 256.
    since: 2.11.0
    driver: pool
    where: {dir: bwd_data}
    implementation: &in_16_bits ["float16*", "bfloat16*"]
    isa: *cpu
    fault: mismatch
    error: 0.25

  - <<: *sums
    name: conv-16-bit-sums
    why: The kernels that do not come from oneDNN add each tap, or each image, to a 16-bit output.
    example: conv shape=2x3x9x9:4x3x3x3 dir=bwd_data dtype=bf16 isa=avx2
    driver: conv
    where: {dir: "bwd*"}
    implementation: ["*float16, row-major", "*float16, channels last", "*float16, strided"]
    forms:
      - {driver: deconv, where: {dir: ["fwd*", bwd_weights]}}

  - <<: *sums
    name: embedding-backward-16-bit-sums
    why: The gradients of an index that repeats are added up in 16 bits.
    example: embedding shape=7x16:130 dir=bwd_data dtype=bf16
    driver: embedding
    forms:
      # Each term alone is too small to move the largest f16, so their sum never overflows.
      - {where: {dir: bwd_data, dtype: f16}, fill: edge, error: any, share: 0.3}

  - <<: *sums
    name: sdpa-backward-16-bit-sums
    why: Each block of 32 or more queries, of 512 keys, and each head that shares keys adds to 16 bits.
    example: sdpa shape=1x1x263x8:1x1x263x8:1x1x263x8 dir=bwd dtype=bf16
    evidence: In bf16, 600 gradients of 1 add up to 256. The source is FlashAttentionKernel.cpp.
    driver: sdpa
    where: {dir: bwd}
    when: case.shape[0][2] > 32 or case.shape[1][2] > 512 or case.shape[0][1] > case.shape[1][1]
    implementation: ["float16*flash*", "bfloat16*flash*"]
    error: 0.1

  - <<: *sums
    name: lnorm-backward-16-bit-sums
    why: The gradients of scale and shift are added up in 16 bits, even where they are f32.
    example: lnorm shape=15x67 dir=bwd dtype=bf16 flags=CH
    evidence: In bf16, 4000 gradients of 1 add up to 256 for each thread.
    driver: lnorm
    where: {dir: bwd}
    reason: ["*of diff_scale*", "*of diff_shift*"]
    error: 0.5

  - <<: *sums
    name: product-16-bit
    why: prod rounds to 16 bits after every factor.
    example: reduction shape=20x67:20x1 alg=mul dtype=bf16
    evidence: In bf16, (1 + 2^-7)^300 is 9.25, not 10.3.
    driver: reduction
    where: {alg: mul}
    fill: [random, edge]
    error: 0.5

  - <<: *sums
    name: sum-16-bit-threads
    why: When threads share the sum of a whole tensor, each rounds its part to 16 bits.
    example: reduction shape=3x100000:1x1 alg=sum dtype=bf16 threads=7
    evidence: In bf16, 256 + 1 - 256 gives 0 on two threads.
    driver: reduction
    where: {alg: sum}
    when: dst.size == 1 and src.size > 32768

  # ---- Steps in 16 bits on the CPU

  - &steps
    <<: *sums
    name: pow-16-bit-steps
    why: For the exponents 3, -2 and -0.5 it takes two steps, and rounds after each.
    example: eltwise shape=999 alg=pow:1:3 dtype=bf16
    evidence: It differs from the f64 result, rounded once.
    driver: eltwise
    where: {alg: ["pow:1:3", "pow:1:-2", "pow:1:-0.5"], dir: "fwd*"}
    error: 0.03

  - <<: *steps
    name: logistic-backward-f16-steps
    why: In f16, unlike bf16, each step of gradient * (1 - y) * y is rounded.
    example: eltwise shape=99 alg=logistic dir=bwd_data dtype=f16 use_dst=true
    where: {alg: logistic, dir: bwd_data, use_dst: "true", dtype: f16}
    error: 0.004

  - <<: *steps
    name: softmax-16-bit-tail
    why: Along an axis other than the last, the elements after the last whole vector round twice.
    example: softmax shape=6x19x7 axis=1 dtype=bf16
    driver: softmax
    where: {alg: softmax, dir: "fwd*", axis: "[0-9]*"}

  - <<: *steps
    name: logsoftmax-16-bit-sum
    why: Along the last axis, the sum of the exponentials is rounded to 16 bits.
    example: softmax shape=60x37 alg=logsoftmax dtype=bf16
    evidence: In bf16, [0, -6] gives 0, not -0.0025.
    driver: softmax
    where: {alg: logsoftmax, dir: "fwd*", axis: "-1"}

  - <<: *steps
    name: bnorm-backward-16-bit-strided
    why: Unless the data is row-major or channels last, each step is rounded to 16 bits.
    example: bnorm shape=8x9x33 dir=bwd_data dtype=bf16 layout=axb
    driver: bnorm
    where: {dir: "bwd*"}
    implementation: ["float16, strided", "bfloat16, strided"]
    error: 0.1

  - <<: *steps
    name: linear-resampling-16-bit
    why: The forward pass rounds its weights to 16 bits.
    example: resampling shape=1x5x3x4x5:1x5x6x3x7 alg=linear dtype=bf16
    driver: resampling
    where: {alg: linear, dir: "fwd*"}

  # ---- CUDA

  - &on_cuda
    name: cuda-pool-channels-last-padding
    why: With the channels last, the gradient of a padded average goes to the wrong places.
    example: pool shape=1x2x3x3 alg=avg_p dir=bwd_data kernel=3 layout=axb pad=1
    evidence: PyTorch issue 188344.
    since: 2.11.0
    driver: pool
    where: {alg: "avg*", dir: bwd_data, pad: "*[1-9]*"}
    implementation: ["*channels last", "*strided"]
    isa: cuda
    fault: mismatch
    error: any

  - <<: *on_cuda
    name: cuda-nearest-resampling-backward-tie
    why: At a tie, the gradient goes to the neighbour of the element that was read.
    example: resampling shape=1x9x18:1x9x1 dir=bwd_data
    evidence: From 18 elements to 1, element 9 is read, and the gradient goes to element 8.
    driver: resampling
    where: {alg: nearest, dir: bwd_data}
    when: >-
      any((2 * at + 1) * diff_src.shape[axis] % (2 * diff_dst.shape[axis]) == 0
      for axis in range(2, len(diff_src.shape)) for at in range(diff_dst.shape[axis]))
    implementation: "*"

  - <<: *on_cuda
    name: cuda-shuffle-needs-a-view
    why: Unless the axes after the channels can be seen as one, it raises an error.
    example: shuffle shape=1x1x2x2 group=1 layout=dacb:abx
    evidence: The CPU takes the same tensor.
    driver: shuffle
    where: {axis: "1"}
    implementation: "*"
    fault: error
    reason: "*view size is not compatible*"

  - <<: *on_cuda
    name: cuda-conv-f16-negative-infinity
    why: Some of cuDNN's f16 kernels write 0 where the result is -Inf.
    example: conv shape=2x3x12x12:16x3x5x5 dtype=f16 layout=axb pad=1
    evidence: The cuda engine, which calls cuDNN itself, sees the same.
    driver: conv
    where: {dir: "fwd*"}
    implementation: "float16*"
    fill: edge
    share: 0.3

  - &cuda_in_16_bits
    <<: *on_cuda
    name: cuda-pool-backward-16-bit-sums
    why: Each window's share is rounded to 16 bits before it is added.
    example: pool shape=2x9x9x9 alg=avg_p dir=bwd_data dtype=bf16 kernel=3
    evidence: Outputs saved on an H200 match that formula.
    where: {alg: "avg*", dir: bwd_data}
    implementation: *in_16_bits
    error: 0.05

  - <<: *cuda_in_16_bits
    name: cuda-linear-resampling-backward-16-bit-sums
    why: Each share is added to the 16-bit output.
    example: resampling shape=2x3x3x5:2x3x6x4 alg=linear dir=bwd_data dtype=bf16
    driver: resampling
    where: {alg: linear, dir: bwd_data}

  - <<: *cuda_in_16_bits
    name: cuda-conv-16-bit-sums
    why: Some of cuDNN's algorithms add each tap to the 16-bit output.
    example: conv shape=1x25x4x1:4x25x3x1 dir=bwd_data dtype=bf16 layout=abx:abx:axb
    driver: conv
    where: {dir: bwd_data}
    fill: [random, edge]

  - <<: *cuda_in_16_bits
    name: cuda-softmax-backward-16-bit-products
    why: The product of the result and its gradient is rounded to 16 bits first.
    example: softmax shape=5x19x33 dir=bwd_data dtype=bf16
    driver: softmax
    where: {alg: softmax, dir: bwd_data}

  - <<: *cuda_in_16_bits
    name: cuda-activation-backward-16-bit-steps
    why: Each step of the gradients of logistic and tanh from dst is rounded.
    example: eltwise shape=99 alg=tanh dir=bwd_data dtype=bf16 use_dst=true
    driver: eltwise
    where: {alg: [logistic, tanh], dir: bwd_data, use_dst: "true"}

  - <<: *cuda_in_16_bits
    name: cuda-bnorm-backward-16-bit-products
    why: Each gradient * (x - mean) is rounded to 16 bits before it is added up.
    example: bnorm shape=2x8x3x5 dir=bwd_data dtype=bf16 flags=CH
    driver: bnorm
    where: {dir: "bwd*"}

  - <<: *cuda_in_16_bits
    name: cuda-gnorm-16-bit-statistics
    why: The mean and the inverse deviation are kept in 16 bits.
    example: gnorm shape=2x4x9x9 dtype=bf16 groups=2
    driver: gnorm
    where: {}
