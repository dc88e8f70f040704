driver: lnorm
cases:
  - name: tails
    shape: [5x1, 5x7, 5x8, 5x9, 5x15, 5x16, 5x17, 5x31, 5x33, 5x65]
    flags: [CH, CM]
    dir: [fwd, fwd_train, bwd_data, bwd]
    dtype: [f32, bf16, f16]

  - name: flags
    shape: 2x3x33
    flags: [none, G, C, H, GCH, M, GCM]
    dir: [fwd, fwd_train, bwd_data, bwd]
    inplace: [false, true]

  - name: layouts
    shape: [2x3x17, 1x3x17, 2x1x17]
    flags: CH
    dir: [fwd_train, bwd]
    layout: [abc, acb, bac, bca, cab, cba, abx+1, "abc:bac"]
    stat_layout: [abx, ba, any]

  - name: quantisation
    shape: 5x33
    flags: [none, CH]
    dtype: ["f32:s8", "f32:u8", "u8:f32", s8, "bf16:f32"]
    scales: [none, src+dst]

  - name: post-ops
    shape: [2x3x17, 2x1x8]
    flags: [none, CH]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:full", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: operands beside permuted axes
    shape: [2x3x17, 2x1x8]
    layout: [bac, "abc:bac"]
    post_ops: ["add:f32:per_oc", "add:f32:4", "add:f32:full"]

  - name: padded blocks
    shape: 2x3x17
    flags: [CH, M]
    dir: [fwd_train, bwd]
    layout: [aBx8b, "aBx8b:abx"]
    stat_layout: [abx, any]

  - name: long sums and threads
    shape: [2x20011, 301x40]
    flags: CH
    dir: [fwd_train, bwd]
    threads: [1, 3, 8]

  - name: over 2^16 elements to a statistic
    shape: 2x70001
    flags: [none, C, CH, GCH, M, CM]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]

  - name: over 2^16 rows
    shape: 65539x2
    flags: [none, C, CH, GCH, M, CM]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]
