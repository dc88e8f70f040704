driver: lnorm
cases:
  - name: forward
    shape: [9x67, 3x5x256]
    dir: [fwd, fwd_train]
    flags: [none, CH, GCH, CM]
    dtype: [f32, bf16]

  - name: backward
    shape: 3x5x67
    dir: bwd
    flags: [none, CH, GC, CM]
    dtype: [f32, bf16]
    inplace: [false, true]

  - name: other types
    shape: 8x45
    flags: CH
    dtype: [f16, "f32:s8", "u8:f32"]
    scales: [none, src+dst]

  - name: memory
    shape: 4x5x33
    dir: fwd_train
    layout: [bac, cab]
    stat_layout: [abx, ba]

  - name: added to its own input
    shape: 8x45
    inplace: true
    post_ops: sum
  - name: eps, and hard statistics
    shape: 19x21
    dir: [fwd, fwd_train, bwd]
    flags: [none, CH, GCH, CM]
    dtype: [f32, f16, bf16]
    eps: [1e-5, 1e-12, 0.01]
  - name: counts that 16-bit floats round
    shape: 7x2051
    dir: [fwd, bwd]
    flags: [none, CH, CM]
    dtype: [f32, f16, bf16]
  - name: over 2^16 elements to a statistic
    shape: 2x70001
    flags: [none, CH, CM]
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x2
    flags: [none, CH, CM]
    dtype: [f32, f16, bf16]
  - name: long gradients
    shape: [1x70001, 4099x5]
    dir: bwd
    flags: CH
    dtype: [f32, f16, bf16]
  - name: rows of one element, whose gradients are 0
    shape: 4096x1
    dir: bwd
    flags: CH
  - name: a scale or a shift alone
    shape: 19x21
    dir: [fwd, bwd]
    flags: [C, H, M]
    dtype: [f32, f16, bf16]

  - name: long statistics that are kept
    shape: 7x2051
    dir: fwd_train
    flags: [CH, CM]
    dtype: [f32, f16, bf16]

  - name: long statistics, with a scale alone
    shape: 7x2051
    dir: fwd
    flags: C
    dtype: [f32, f16, bf16]
