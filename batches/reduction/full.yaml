driver: reduction
cases:
  - name: axes
    shape: ["2x17x3x5:2x17x3x1", "2x17x3x5:2x17x1x5", "2x17x3x5:2x17x1x1", "2x17x3x5:2x1x3x5",
      "2x17x3x5:2x1x3x1", "2x17x3x5:2x1x1x5", "2x17x3x5:2x1x1x1", "2x17x3x5:1x17x3x5",
      "2x17x3x5:1x17x3x1", "2x17x3x5:1x17x1x5", "2x17x3x5:1x17x1x1", "2x17x3x5:1x1x3x5",
      "2x17x3x5:1x1x3x1", "2x17x3x5:1x1x1x5", "2x17x3x5:1x1x1x1"]
    alg: [sum, max, mean]
    dtype: [f32, "s8:f32"]
    layout: [abx, axb, "aBx8b:any", "dcba:abx", abx+1]

  - name: tails
    shape: ["3x7:3x1", "3x8:3x1", "3x9:3x1", "3x15:3x1", "3x16:3x1", "3x17:3x1", "3x31:3x1",
      "3x33:3x1", "3x65:3x1"]
    alg: [sum, mean, max, min, mul]
    dtype: [f32, bf16, f16, s8, u8]

  - name: norms
    shape: ["5x33:5x1", "5x33:1x33"]
    alg: [norm_lp_max, norm_lp_sum, norm_lp_power_p_max, norm_lp_power_p_sum]
    p: [1, 2, 3.5]
    eps: [0, 0.5]

  - name: post-ops
    shape: ["2x17x9:2x17x1", "2x17x9:2x1x9"]
    alg: sum
    dtype: [f32, s8]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: long sums and threads
    shape: ["3x20011:3x1", "5003x3:1x3"]
    alg: [sum, mean, max]
    threads: [1, 3]
  - name: an f32 accumulator stalls
    shape: 33554432:1
    alg: norm_lp_sum
    p: 1
