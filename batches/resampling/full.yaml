driver: resampling
cases:
  - name: ratios
    shape: ["1x9x1:1x9x1", "1x9x1:1x9x4", "1x9x1:1x9x8", "1x9x1:1x9x13", "1x9x4:1x9x1",
      "1x9x4:1x9x4", "1x9x4:1x9x8", "1x9x4:1x9x13", "1x9x7:1x9x1", "1x9x7:1x9x4", "1x9x7:1x9x8",
      "1x9x7:1x9x13", "1x9x18:1x9x1", "1x9x18:1x9x4", "1x9x18:1x9x8", "1x9x18:1x9x13"]
    alg: [nearest, linear]
    dir: [fwd, bwd_data]
    layout: [abx, axb, aBx8b]

  - name: channel tails
    shape: ["2x1x3x5:2x1x6x4", "2x3x3x5:2x3x6x4", "2x8x3x5:2x8x6x4", "2x17x3x5:2x17x6x4",
      "2x33x3x5:2x33x6x4", "1x9x2x3x4:1x9x3x1x7"]
    alg: [nearest, linear]
    dir: [fwd, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, axb, aBx8b, aBx16b, abx+1]

  - name: types
    shape: "2x17x3x5:2x17x6x4"
    alg: [nearest, linear]
    dtype: [f16, s8, u8, s32, "u8:f32", "f32:s8"]
    layout: [abx, axb, aBx8b, aBx16b]

  - name: post-ops
    shape: "2x17x3x5:2x17x6x4"
    alg: [nearest, linear]
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: operands on tails, and of one pixel
    shape: ["1x17x5:1x17x1", "2x9x3:2x9x5"]
    dtype: [f32, "f32:s8"]
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: ["add:f32:per_oc", "lt:u8:per_oc"]
    isa: [none, avx2]

  - name: threads
    shape: "3x20x9x9:3x20x20x17"
    alg: [nearest, linear]
    dir: [fwd, bwd_data]
    layout: [abx, axb]
    threads: 3
