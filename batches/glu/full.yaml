driver: glu
cases:
  - shape: [17, 1x1, 3x64, 2x7x129, 33x1031]
    alg: [swish, gelu_erf, gelu_tanh, logistic, relu]
    dtype: [f32, bf16, f16]
    packed: [false, true]
    dir: [fwd, bwd_data]
