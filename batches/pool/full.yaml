driver: pool
cases:
  - name: channel tails
    shape: [2x1x5x6, 2x3x5x6, 2x8x5x6, 2x17x5x6, 2x33x5x6]
    kernel: 3
    stride: 2
    pad: 1
    alg: [max, avg_np, avg_p]
    dir: [fwd, fwd_train, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, axb, aBx8b, aBx16b]

  - name: windows
    shape: 1x9x17
    kernel: [1, 2, 5]
    stride: [1, 3]
    dilation: [1, 2]
    pad: [0, 1, 5]
    alg: [max, avg_np, avg_p]
    dir: [fwd, bwd_data]
    layout: [abx, axb]

  - name: three spatial axes
    shape: 1x9x4x5x6
    kernel: [2x3x1, 4x5x6]
    stride: [1, 2]
    pad: [0, 1x1x0]
    alg: [max, avg_np, avg_p]
    dir: [fwd, bwd_data]
    layout: [abx, axb, aBx8b]

  - name: integers
    shape: [2x1x5x6, 2x17x5x6, 2x65x5x6]
    kernel: 2
    pad: [0, 1]
    alg: [max, avg_np, avg_p]
    dtype: [s8, u8, s32, "u8:f32"]
    layout: [abx, axb]

  - name: other layouts
    shape: [2x3x4x5, 2x1x4x5]
    kernel: 2
    alg: [max, avg_np, avg_p]
    dir: [fwd, bwd_data]
    layout: [dcba, "abx:axb", abx+1, axb+3]

  - name: post-ops
    shape: 2x17x4x5
    kernel: 2
    alg: [max, avg_p]
    dtype: [f32, s8]
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: [relu, "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1", "lt:f32:per_oc",
      "prelu:per_oc", "linear:2:1+add:f32:per_oc+tanh"]

  - name: 8-bit results on lower instruction sets
    shape: [2x3x5x6, 2x19x5x6]
    kernel: 2
    alg: [max, avg_np]
    dtype: [s8, "f32:u8"]
    layout: axb
    post_ops: [none, square, "add:f32:per_oc"]
    isa: [none, avx2, sse41]

  - name: large windows and threads
    shape: 3x20x19x19
    kernel: [3, 19]
    alg: [max, avg_np, avg_p]
    dir: [fwd, bwd_data]
    layout: [abx, axb]
    threads: 3
  - name: the gradient of a window of over 2^16 pixels
    shape: 1x2x263x263
    kernel: 263
    alg: [max, avg_np]
    dir: bwd_data
    dtype: [f32, f16]
