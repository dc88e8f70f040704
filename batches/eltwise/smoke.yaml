driver: eltwise
cases:
  - name: functions
    shape: [1024, 2x19x5x3]
    dtype: [f32, f16, bf16]
    alg:
      [abs, "clip:-1:2", "clip_v2:-1:2", "elu:0.5", exp, gelu_erf, gelu_tanh, hardsigmoid,
       hardswish, "linear:1.5:-0.25", log, logistic, mish, "pow:2:3", "pow:1:0.5", relu,
       "relu:0.01", round, soft_relu, "soft_relu:-1", sqrt, square, swish, "swish:1.702", tanh]

  - name: integers
    shape: 5x77
    dtype: [s8, u8, s32]
    alg: [relu, "relu:0.5", "linear:0.75:2", "clip:2:50"]

  - name: layouts
    shape: 3x17x4x5
    dtype: [f32, bf16]
    alg: [exp, relu]
    layout: [axb, cabd, abx+1, aBx16b, "abx:any"]

  - name: post-ops
    shape: 3x17x20
    alg: tanh
    post_ops: ["add:f32:per_oc", "mul:f32:full"]

  - name: threads
    shape: 70001
    alg: [relu, gelu_tanh]
    threads: 4

  - name: backward
    shape: 3x171
    dir: bwd_data
    dtype: [f32, f16, bf16]
    alg:
      [abs, "clip:-1:2", "clip_v2:-1:2", "elu:0.5", exp, gelu_erf, gelu_tanh, hardsigmoid,
       hardswish, "linear:1.5:-0.25", log, logistic, mish, "pow:2:3", relu, "relu:0.01",
       soft_relu, sqrt, square, swish, tanh]

  - name: backward from the result
    shape: 3x171
    dir: bwd_data
    use_dst: true
    alg: ["clip_v2:-1:2", elu, exp, logistic, relu, sqrt, tanh]

  - name: in place
    shape: 2x19x7
    dir: [fwd, bwd_data]
    alg: tanh
    inplace: true

  - name: empty
    shape: 0x16
    alg: exp
  - name: other parameters
    shape: 3x171
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
    alg: ["relu:3", "relu:-0.5", elu, "elu:2.5", "elu:-1", "swish:0.03", "swish:-1.5", "soft_relu:0.1",
          "soft_relu:0.01", "soft_relu:8",
          "hardsigmoid:0.2:0.5", "hardswish:0.125:0.25", "pow:1.5:-2", "pow:1:1.5",
          "linear:-3:100", clip]
  - name: saturation and ties
    shape: 5x77
    dtype: [s8, u8]
    alg: ["linear:2.5:-3", "relu:-2"]
  - name: over 2^16 elements
    shape: 257x257
    dtype: [f32, f16, bf16]
    alg: [exp, gelu_erf, gelu_tanh, logistic, relu, swish, tanh]
  - name: over 2^16 elements of other functions
    shape: 257x257
    alg: [abs, clip, elu, hardswish, linear, log, "relu:0.01", round, soft_relu, sqrt, square]
  - name: over 2^16 gradients
    shape: 65539x1
    dir: bwd_data
    alg: [relu, swish]
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x1
    alg: [relu, swish]
