driver: glu
cases:
  - shape: 5x263
    alg: [swish, gelu_erf, gelu_tanh, logistic, relu]
    dtype: [f32, bf16, f16]
    packed: [false, true]

  - name: backward
    shape: 3x5x67
    alg: [swish, gelu_erf, gelu_tanh]
    dtype: [f32, bf16]
    packed: [false, true]
    dir: bwd_data

  - name: long and strided
    shape: [2x65539, 263x3]
    alg: "swish:1.702"
    packed: [false, true]
    layout: [abx, abx+8]
  - name: over 2^16 rows or columns
    shape: [1x65539, 65539x1]
    dtype: [f32, f16, bf16]
    packed: [false, true]
  - name: another alpha
    shape: 5x67
    alg: "swish:1.702"
    dtype: [f32, f16, bf16]
    packed: [false, true]
    dir: [fwd, bwd_data]
