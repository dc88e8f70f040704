driver: bnorm
cases:
  - name: channel tails
    shape: [2x1x3x5, 2x3x3x5, 2x8x3x5, 2x15x3x5, 2x16x3x5, 2x17x3x5, 2x33x3x5]
    flags: CH
    dir: [fwd, fwd_train, bwd_data, bwd]
    dtype: [f32, bf16]
    layout: [abx, axb, aBx8b, aBx16b]

  - name: flags
    shape: [3x17x5, 9x17]
    flags: [none, G, C, H, GCH, R, CHR, GCHR, A, CHA]
    dir: [fwd, fwd_train, bwd_data, bwd]
    layout: [abx, axb]
    inplace: [false, true]

  - name: ones and layouts
    shape: [2x3x4x5, 1x3x4x5, 2x1x4x5, 2x3x1x5, 2x3x4x1, 2x1x1x5, 2x17x1x1, 1x1x1x9]
    flags: CH
    dir: [fwd_train, bwd]
    layout: [abx, axb, dcba, abx+1]

  - name: int8
    shape: [2x1x3x5, 2x3x3x5, 2x8x3x5, 2x15x3x5, 2x16x3x5, 2x17x3x5, 2x33x3x5]
    flags: [G, GCH, GCHR]
    dtype: s8
    layout: axb

  - name: a fused relu beside gaps, and on lower instruction sets
    shape: [3x5x2, 2x19x1]
    flags: CHR
    dir: [fwd_train, bwd]
    layout: [abx+1, axb, aBx8b]
    isa: [none, avx2, sse41]

  - name: long sums and threads
    shape: 5x9x31x33
    flags: CH
    dir: [fwd_train, bwd]
    layout: [abx, axb, aBx8b, aBx16b]
    threads: [1, 3, 8]

  - name: over 2^16 elements to a statistic
    shape: 1x2x70001
    flags: [none, C, CH, GCH]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]

  - name: over 2^16 rows
    shape: 65539x2
    flags: [none, C, CH, GCH]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]
