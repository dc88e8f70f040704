driver: bnorm
cases:
  - name: forward
    shape: 3x19x5x6
    dir: [fwd, fwd_train]
    flags: [none, CH, GCH, CHR]
    dtype: [f32, bf16]
    layout: [abx, axb]

  - name: backward
    shape: [3x19x5x6, 40x9]
    dir: bwd
    flags: [none, CH, GC, CHR, CHA]
    layout: [abx, axb]

  - name: memory
    shape: 2x21x4x5
    dir: [fwd_train, bwd]
    flags: CH
    layout: aBx8b
    inplace: [false, true]

  - name: other types
    shape: 2x33x5x5
    flags: GCH
    dtype: [f16, s8]
    layout: axb
  - name: eps, and hard statistics
    shape: 3x19x2x3
    dir: [fwd, fwd_train, bwd]
    flags: [none, CH, GCH]
    dtype: [f32, f16, bf16]
    eps: [1e-5, 1e-12, 0.01]
  - name: counts that 16-bit floats round
    shape: [7x7x293, 2x4099x3]
    dir: [fwd, bwd]
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: over 2^16 elements to a statistic
    shape: 1x2x70001
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x2
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: long gradients
    shape: 1x2x70001
    dir: bwd
    flags: CH
    dtype: [f32, f16, bf16]
  - name: a scale or a shift alone
    shape: 3x19x2x3
    dir: [fwd, bwd]
    flags: [C, H]
    dtype: [f32, f16, bf16]

  - name: long statistics that are kept
    shape: [7x7x293, 2x4099x3]
    dir: fwd_train
    flags: CH
    dtype: [f32, f16, bf16]

  - name: long statistics, with a scale alone
    shape: [7x7x293, 2x4099x3]
    dir: fwd
    flags: C
    dtype: [f32, f16, bf16]
