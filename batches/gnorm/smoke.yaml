driver: gnorm
cases:
  - name: passes
    shape: 3x24x5x6
    groups: [1, 4, 24]
    dir: [fwd, fwd_train, bwd]
    flags: [CH, GCH]
    dtype: [f32, bf16]

  - name: quantised
    shape: 2x32x9
    groups: 2
    flags: CH
    dtype: ["f32:s8", "u8:f32"]
    scales: src+dst
  - name: eps, and hard statistics
    shape: 5x21x6
    groups: 3
    dir: [fwd, fwd_train, bwd]
    flags: [none, CH, GCH]
    dtype: [f32, f16, bf16]
    eps: [1e-5, 1e-12, 0.01]
  - name: counts that 16-bit floats round
    shape: [3x7x293, 1x4099x3]
    groups: 1
    dir: [fwd, bwd]
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: over 2^16 elements to a statistic
    shape: 2x1x70001
    groups: 1
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x1x2
    groups: 1
    flags: [none, CH]
    dtype: [f32, f16, bf16]
  - name: long gradients
    shape: 2x1x70001
    groups: 1
    dir: bwd
    flags: CH
    dtype: [f32, f16, bf16]
  - name: a scale or a shift alone
    shape: 5x21x6
    groups: 3
    dir: [fwd, bwd]
    flags: [C, H]
    dtype: [f32, f16, bf16]

  - name: long statistics that are kept
    shape: [3x7x293, 1x4099x3]
    groups: 1
    dir: fwd_train
    flags: CH
    dtype: [f32, f16, bf16]

  - name: long statistics, with a scale alone
    shape: [3x7x293, 1x4099x3]
    groups: 1
    dir: fwd
    flags: C
    dtype: [f32, f16, bf16]
