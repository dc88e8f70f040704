driver: gnorm
cases:
  - name: groups
    shape: [2x12x5, 1x12x1x1, 2x48x3x5, 2x132x2x1x3]
    groups: [1, 2, 3, 12]
    flags: CH
    dir: [fwd, fwd_train, bwd_data, bwd]
    dtype: [f32, bf16]
    layout: [abx, axb]

  - name: flags
    shape: 2x34x5
    groups: [2, 34]
    flags: [none, G, C, H, GCH]
    dir: [fwd, fwd_train, bwd_data, bwd]
    layout: [abx, axb, aBx8b, abx+1]

  - name: quantisation
    shape: 2x32x5
    groups: [2, 32]
    dtype: ["f32:s8", "u8:f32", s8]
    layout: [abx, axb]
    scales: [none, src+dst]

  - name: post-ops
    shape: 2x34x3x5
    groups: [2, 34]
    layout: [abx, axb]
    post_ops: [relu, "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1", "lt:f32:per_oc",
      "prelu:per_oc", "linear:2:1+add:f32:per_oc+tanh"]

  - name: long sums and threads
    shape: 2x32x25x27
    groups: [1, 32]
    flags: CH
    dir: [fwd_train, bwd]
    layout: [abx, axb]
    threads: [1, 3]

  - name: over 2^16 elements to a statistic
    shape: 2x1x70001
    groups: 1
    flags: [none, C, CH, GCH]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]

  - name: over 2^16 rows
    shape: 65539x1x2
    groups: 1
    flags: [none, C, CH, GCH]
    dtype: [f32, f16, bf16]
    dir: [fwd, fwd_train, bwd]
