driver: lrn
cases:
  - name: passes
    shape: 2x19x6x7
    alg: [across, within]
    dir: [fwd, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, aBx16b]

  - name: parameters
    shape: 3x11x9
    size: [3, 4]
    alpha: 2
    beta: 1.5
    k: 0.5
    dir: [fwd_train, bwd_data]
    dtype: [f32, f16, bf16]
  - name: forward parameters
    shape: 2x11x5x5
    alg: [across, within]
    dtype: [f32, f16, bf16]
    size: 3
    alpha: 0.5
    beta: 0.5
    k: 2
  - name: many channels, and over 2^16 elements
    shape: [2x263x3x3, 1x7x9371]
    dtype: [f32, f16, bf16]
