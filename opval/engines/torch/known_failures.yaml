# Real defects of PyTorch's kernels. Those in 16 bits do not excuse a widened case.
version: 1
known_failures:
  - &in_16_bits
    name: conv-16-bit-sums
    why: >-
      The kernels that do not come from oneDNN add each tap, or each image, to a 16-bit output, and
      so round after every one.
    driver: conv
    where: {dir: "bwd*"}
    implementation: ["float16*", "bfloat16*"]
    isa: &cpu [default, "avx*"]
    fill: [random, edge]
    fault: mismatch
    versions: 2.11.0..2.13.0

  - <<: *in_16_bits
    driver: deconv
    where: {dir: ["fwd*", bwd_weights]}

  - <<: *in_16_bits
    name: pool-backward-16-bit-sums
    why: Where windows overlap, their gradients are added up in 16 bits.
    driver: pool
    where: {dir: bwd_data}
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: product-16-bit
    why: prod rounds to 16 bits after every factor. In bf16, (1 + 2^-7)^300 is 9.25, not 10.3.
    driver: reduction
    where: {alg: mul}

  - <<: *in_16_bits
    name: sum-16-bit-threads
    why: When threads share the sum of a whole tensor, each rounds its part to 16 bits.
    driver: reduction
    where: {alg: sum, shape: ["*:1", "*:1x1", "*:1x1x1", "*:1x1x1x1", "*:1x1x1x1x1"]}
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: pow-16-bit-steps
    why: For these exponents it takes two steps, such as x * x * x, and rounds after each.
    driver: eltwise
    where: {alg: ["pow:1:3", "pow:1:-2", "pow:1:-0.5"], dir: "fwd*"}

  - <<: *in_16_bits
    name: logistic-backward-f16-steps
    why: In f16, unlike bf16, each step of gradient * (1 - y) * y is rounded.
    driver: eltwise
    where: {alg: logistic, dir: bwd_data, use_dst: "true", dtype: f16}
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: softmax-16-bit-tail
    why: Along an axis other than the last, the elements after the last whole vector round twice.
    driver: softmax
    where: {alg: softmax, dir: "fwd*", axis: "[0-9]*"}

  - <<: *in_16_bits
    name: logsoftmax-16-bit-sum
    why: The sum of the exponentials is rounded to 16 bits. In bf16, [0, -6] gives 0, not -0.0025.
    driver: softmax
    where: {alg: logsoftmax, dir: "fwd*", axis: "-1"}
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: lnorm-backward-16-bit-sums
    why: The gradients of scale and shift are added up in 16 bits, even where they are f32.
    driver: lnorm
    where: {dir: bwd}
    reason: ["*of diff_scale*", "*of diff_shift*"]
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: bnorm-backward-16-bit-strided
    why: Unless the data is row-major or channels last, each step is rounded to 16 bits.
    driver: bnorm
    where: {dir: "bwd*"}
    implementation: ["float16, strided", "bfloat16, strided"]
    fill: [exact, random, edge]

  - <<: *in_16_bits
    name: linear-resampling-16-bit
    why: The forward pass rounds its weights to 16 bits.
    driver: resampling
    where: {alg: linear, dir: "fwd*"}
    fill: [exact, random, edge]

  - &on_edges
    name: hardswish-overflow
    why: It multiplies by 6 before it divides by 6, so inputs above 5.7e37 give Inf.
    driver: eltwise
    where: {alg: hardswish, dir: "fwd*"}
    isa: [default, "avx*", cuda]
    fill: edge
    fault: mismatch
    versions: 2.11.0..2.13.0

  - <<: *on_edges
    driver: [binary, bnorm, conv, deconv, eltwise, gnorm, ip, lnorm, lrn, matmul, pool, prelu,
      reduction, reorder, resampling, shuffle]
    where: {post_ops: "*hardswish*"}

  - <<: *on_edges
    name: pow-inverse-square
    isa: *cpu
    why: As 1 / (x * x), it gives 0 where the square overflows, though the result is a subnormal.
    driver: eltwise
    where: {alg: "pow:*:-2", dir: "fwd*"}

  - <<: *on_edges
    name: gnorm-channels-last-variance
    isa: *cpu
    why: >-
      With channels last, the variance is the mean square less the squared mean. Data of spread 1
      around 2048 comes out wrong by 0.8.
    driver: gnorm
    where: {dir: "fwd*"}
    implementation: ["*channels last", "*strided"]

  - <<: *on_edges
    name: sdpa-nan-query
    isa: *cpu
    why: With no additive mask and fewer keys than one vector holds, a query with a NaN gives 0.
    driver: sdpa
    where: {shape: ["*:*x*x?x*:*", "*:*x*x1[0-5]x*:*"], mask: [none, "causal*"]}

  - <<: *on_edges
    name: sdpa-causal-scale
    isa: *cpu
    why: With a causal mask, a scale of 0 or below gives NaN.
    driver: sdpa
    where: {mask: "causal*", scale: ["0", "-*"]}
    fill: [exact, random, edge]

  - <<: *on_edges
    name: cast-rounds-twice
    why: It goes by way of f32. From f64 to bf16, 1 + 2^-8 + 2^-40 gives 1, not 1 + 2^-7.
    driver: cast
    where: {dtype: ["f64:f16", "f64:f8_*", "[fsu]64:bf16", "[su]32:bf16", "[fsu]64:e8m0", "[su]32:e8m0"]}
    fill: [random, edge]

  - <<: *on_edges
    name: cast-e8m0-subnormal
    why: Anything between 2^-127 and 2^-126 is rounded up, so 1.1 * 2^-127 gives 2^-126.
    driver: cast
    where: {dtype: ["f64:e8m0", "f32:e8m0", "bf16:e8m0"]}
    fill: [random, edge]

  - &on_cuda
    name: pool-channels-last-padding
    why: The gradient of a padded average goes to the wrong places (PyTorch issue 188344).
    driver: pool
    where: {alg: "avg*", dir: bwd_data, pad: "*[1-9]*"}
    implementation: ["*channels last", "*strided"]
    isa: cuda
    fault: mismatch
    versions: 2.11.0
    partial: true

  - <<: *on_cuda
    name: nearest-resampling-backward-tie
    why: At a tie, the gradient goes to the neighbour of the element that was read.
    driver: resampling
    where: {alg: nearest, dir: bwd_data}
    when: >-
      any((2 * at + 1) * diff_src.shape[axis] % (2 * diff_dst.shape[axis]) == 0
      for axis in range(2, len(diff_src.shape)) for at in range(diff_dst.shape[axis]))
    implementation: "*"

  - <<: *on_cuda
    name: shuffle-needs-a-view
    why: Unless the axes after the channels can be seen as one, it raises an error.
    driver: shuffle
    where: {axis: "1"}
    implementation: "*"
    fault: error
    reason: "*view size is not compatible*"

  - &cuda_in_16_bits
    <<: *on_cuda
    name: pool-backward-16-bit-sums
    why: Each window's share is rounded to 16 bits before it is added.
    where: {alg: "avg*", dir: bwd_data}
    implementation: ["float16*", "bfloat16*"]

  - <<: *cuda_in_16_bits
    name: linear-resampling-backward-16-bit-sums
    why: Each share is added to the 16-bit output.
    driver: resampling
    where: {alg: linear, dir: bwd_data}

  - <<: *cuda_in_16_bits
    name: conv-16-bit-sums
    why: Some of cuDNN's algorithms add each tap to the 16-bit output.
    driver: conv
    where: {dir: bwd_data}
    fill: [random, edge]

  - <<: *cuda_in_16_bits
    name: softmax-backward-16-bit-products
    why: The product of the result and its gradient is rounded to 16 bits first.
    driver: softmax
    where: {alg: softmax, dir: bwd_data}

  - <<: *cuda_in_16_bits
    name: activation-backward-16-bit-steps
    why: Each step of the gradient from dst is rounded.
    driver: eltwise
    where: {alg: [logistic, tanh], dir: bwd_data, use_dst: "true"}

  - <<: *cuda_in_16_bits
    name: bnorm-backward-16-bit-products
    why: Each gradient * (x - mean) is rounded to 16 bits before it is added up.
    driver: bnorm
    where: {dir: "bwd*"}

  - <<: *cuda_in_16_bits
    name: gnorm-16-bit-statistics
    why: The mean and the inverse deviation are kept in 16 bits.
    driver: gnorm
    where: {}

  - <<: *on_cuda
    name: conv-f16-negative-infinity
    why: Some of cuDNN's f16 kernels write 0 where the result is -Inf.
    driver: conv
    where: {dir: "fwd*"}
    implementation: "float16*"
    fill: edge
