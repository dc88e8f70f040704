driver: matmul
cases:
  - name: ones and tails
    shape: ["1x1:1x1", "1x1:1x8", "1x1:1x19", "1x1:1x65", "1x3:3x1", "1x3:3x8", "1x3:3x19",
      "1x3:3x65", "1x16:16x1", "1x16:16x8", "1x16:16x19", "1x16:16x65", "1x67:67x1", "1x67:67x8",
      "1x67:67x19", "1x67:67x65", "2x1:1x1", "2x1:1x8", "2x1:1x19", "2x1:1x65", "2x3:3x1",
      "2x3:3x8", "2x3:3x19", "2x3:3x65", "2x16:16x1", "2x16:16x8", "2x16:16x19", "2x16:16x65",
      "2x67:67x1", "2x67:67x8", "2x67:67x19", "2x67:67x65", "7x1:1x1", "7x1:1x8", "7x1:1x19",
      "7x1:1x65", "7x3:3x1", "7x3:3x8", "7x3:3x19", "7x3:3x65", "7x16:16x1", "7x16:16x8",
      "7x16:16x19", "7x16:16x65", "7x67:67x1", "7x67:67x8", "7x67:67x19", "7x67:67x65", "33x1:1x1",
      "33x1:1x8", "33x1:1x19", "33x1:1x65", "33x3:3x1", "33x3:3x8", "33x3:3x19", "33x3:3x65",
      "33x16:16x1", "33x16:16x8", "33x16:16x19", "33x16:16x65", "33x67:67x1", "33x67:67x8",
      "33x67:67x19", "33x67:67x65"]
    dtype: [f32, bf16, f16, "u8:s8:f32", "s8:s8:s32"]
    layout: [abx, "ba:ba:ab", any]

  - name: layouts
    shape: ["1x1:1x1", "1x1:1x18", "1x9:9x1", "1x9:9x18", "5x1:1x1", "5x1:1x18", "5x9:9x1",
      "5x9:9x18"]
    dtype: [f32, bf16, "u8:s8:s32"]
    layout: ["ab:ab:ab", "ab:ab:ba", "ab:ab:ab+3", "ab:ba:ab", "ab:ba:ba", "ab:ba:ab+3",
      "ab:ba+3:ab", "ab:ba+3:ba", "ab:ba+3:ab+3", "ba:ab:ab", "ba:ab:ba", "ba:ab:ab+3", "ba:ba:ab",
      "ba:ba:ba", "ba:ba:ab+3", "ba:ba+3:ab", "ba:ba+3:ba", "ba:ba+3:ab+3", "ab+3:ab:ab",
      "ab+3:ab:ba", "ab+3:ab:ab+3", "ab+3:ba:ab", "ab+3:ba:ba", "ab+3:ba:ab+3", "ab+3:ba+3:ab",
      "ab+3:ba+3:ba", "ab+3:ba+3:ab+3"]

  - name: batch layouts
    shape: ["2x5x9:2x9x18", "2x1x9:1x9x18", "1x5x9:2x9x1"]
    dtype: [f32, "u8:s8:f32"]
    layout: ["abc:abc:abc", "acb:abc:abc", "bac:abc:abc", "bca:abc:abc", "cab:abc:abc",
      "cba:abc:abc", "abc:acb:abc", "abc:bac:abc", "abc:bca:abc", "abc:cab:abc", "abc:cba:abc",
      "abc:abc:acb", "abc:abc:bac", "abc:abc:bca", "abc:abc:cab", "abc:abc:cba"]

  - name: batch broadcasts
    shape: ["2x3x5x9:2x3x9x18", "2x3x5x9:1x3x9x18", "2x3x5x9:2x1x9x18", "2x3x5x9:1x1x9x18",
      "1x3x5x9:2x3x9x18", "1x3x5x9:1x3x9x18", "1x3x5x9:2x1x9x18", "1x3x5x9:1x1x9x18",
      "2x1x5x9:2x3x9x18", "2x1x5x9:1x3x9x18", "2x1x5x9:2x1x9x18", "2x1x5x9:1x1x9x18",
      "1x1x5x9:2x3x9x18", "1x1x5x9:1x3x9x18", "1x1x5x9:2x1x9x18", "1x1x5x9:1x1x9x18"]
    dtype: [f32, bf16, "s8:s8:f32"]
    layout: [abx, "acbd:abdc:acbd"]
    post_ops: [none, "add:f32:full"]

  - name: operand broadcasts
    shape: ["2x3x5x9:2x3x9x19", "2x1x1x9:2x1x9x19"]
    dtype: [f32, "u8:s8:f32"]
    post_ops: ["add:f32:0", "add:f32:1", "add:f32:2", "add:f32:3", "add:f32:4", "add:f32:5",
      "add:f32:6", "add:f32:7", "add:f32:8", "add:f32:9", "add:f32:10", "add:f32:11", "add:f32:12",
      "add:f32:13", "add:f32:14", "add:f32:15"]

  - name: bias broadcasts
    shape: "2x5x9:2x9x19"
    dtype: [f32, bf16, "u8:s8:f32"]
    bias: f32
    bias_mask: [0, 1, 2, 3, 4, 5, 6, 7]

  - name: post-ops
    shape: ["1x16:16x1", "1x16:16x19", "1x16:16x48", "6x16:16x1", "6x16:16x19", "6x16:16x48"]
    dtype: [f32, bf16, "u8:s8:f32", s8]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: every operator
    shape: "5x16:16x21"
    post_ops: ["add:f32:common", "add:f32:per_oc", "add:f32:full", "sub:f32:common",
      "sub:f32:per_oc", "sub:f32:full", "mul:f32:common", "mul:f32:per_oc", "mul:f32:full",
      "div:f32:common", "div:f32:per_oc", "div:f32:full", "max:f32:common", "max:f32:per_oc",
      "max:f32:full", "min:f32:common", "min:f32:per_oc", "min:f32:full", "ge:f32:common",
      "ge:f32:per_oc", "ge:f32:full", "gt:f32:common", "gt:f32:per_oc", "gt:f32:full",
      "le:f32:common", "le:f32:per_oc", "le:f32:full", "lt:f32:common", "lt:f32:per_oc",
      "lt:f32:full"]

  # A short sum, so that the exact fill's results often equal the operand.
  - name: equality
    shape: "9x2:2x21"
    post_ops: ["eq:f32:common", "eq:f32:per_oc", "eq:f32:full", "ne:f32:common", "ne:f32:per_oc",
      "ne:f32:full"]

  - name: quantisation
    shape: ["1x70:70x1", "1x70:70x33", "10x70:70x1", "10x70:70x33"]
    dtype: ["u8:s8:f32", "s8:s8:s32", "u8:s8:u8", s8]
    bias: [none, f32]
    scales: [none, "src+wei:per_oc+dst"]
    zero_points: [none, src, wei, dst, src+wei+dst]

  - name: grouped weights
    shape: ["1x128:128x2", "1x128:128x34", "9x128:128x2", "9x128:128x34"]
    dtype: ["f32:s8:f32", "f32:u4:f32", "bf16:s4:bf16", "f16:u4:f16"]
    scales: ["wei:per_oc", "wei:full:32x1", "wei:full:f16:64x1"]
    zero_points: [none, "wei:full:u8:32x1"]

  - name: FP8
    shape: ["1x33:33x19", "9x33:33x19"]
    dtype: ["f8_e4m3:f8_e4m3:f32", "f8_e5m2:f8_e5m2:f16", "f8_e5m2:f8_e4m3:bf16"]
    scales: [none, "src+wei:per_oc"]

  - name: sizes known at run time
    shape: ["1x37:37x1", "1x37:37x22", "13x37:37x1", "13x37:37x22"]
    dtype: [f32, "u8:s8:s32"]
    runtime: ["1:0", "0:2", "2:1", 3]
    post_ops: [none, relu]

  - name: long sums and threads
    shape: ["1x5000:5000x17", "9x4099:4099x1", "70x300:300x70"]
    dtype: [f32, bf16, "u8:s8:s32"]
    threads: [1, 3, 8]

  - name: shared weights, axes of 1 and threads
    shape: ["13x1x3x4:1x1x4x16", "3x1x86x2:1x1x2x1", "1x5x9x4:1x1x4x19", "2x1x3x7x4:1x1x1x4x5"]
    layout: [abx, "abx:abx:abx+1", "abx+1:abx:abx"]
    threads: [1, 4]
    isa: [none, avx2]

  - name: heads inside a matrix
    shape: ["1x3x5x4:1x3x4x3", "2x3x5x4:2x3x4x3", "2x3x1x4:2x3x4x18"]
    layout: ["acbd:abx:abx", "abx:acbd:abx", "abx:cabd:abx", "abx:adbc:abx", "abx:abx:abdc"]
    dtype: [f32, "u8:s8:s32"]

  - name: one row or column, strided
    shape: ["2x1x3:2x3x18", "2x5x1:2x1x2", "1x4x3:2x3x1"]
    dtype: [f32, "s8:s8:f32"]
    layout: ["abx:abx+1:abx", "abx:abx:abx+1", "abx:abx:acb", "acb:abx:abx"]
    post_ops: [none, "add:f32:1", "add:f32:per_oc"]
    isa: [none, avx2]

  - name: permuted operands
    shape: ["2x5x3:2x3x19", "2x1x3:1x3x2"]
    dtype: [f32, "s8:s8:f32"]
    post_ops: ["add:f32:full:acb", "add:f32:full:cba", "add:f32:per_oc:aBx8b",
      "prelu:full+mul:s32+prelu:per_oc"]

  - name: long sums into the old result
    shape: ["1x1100:1100x18", "3x1100:1100x18", "1x2100:2100x65"]
    layout: ["ab:ab:ab", "ab:ba:ab", "ab:any:ab"]
    post_ops: [sum, "sum:0.5+relu"]
    isa: [none, avx2]

  - name: integer weights on each kind of kernel
    shape: ["4x64:64x64", "1x64:64x6"]
    dtype: ["f32:s8:f32", "f32:u4:f32"]
    scales: [none, "wei:3", "src+wei:3:32x1"]
    zero_points: [none, "wei:per_oc", "wei:full:u4:32x1"]
    isa: [none, avx2]

  - name: tails on lower instruction sets
    shape: ["1x16:16x19", "6x17:17x83"]
    dtype: [f32, "u8:s8:u8"]
    post_ops: [none, "mul:f32:per_oc", "lt:f32:per_oc", "prelu:per_oc"]
    isa: [avx512_core, avx2, sse41]

  - name: sparse
    shape: [9x300:300x19, 1x5000:5000x65]
    sparse: ["src:csr", "src:coo", "src:csr:1", "wei:csr:0.5", "wei:coo"]
    dtype: [f32, f16]

  - name: stochastic rounding
    shape: 33x40:40x67
    dtype: ["f32:f32:bf16", f16, f8_e4m3, f8_e5m2]
    stochastic: 7

  - name: dropout
    shape: 9x33:33x19
    bias: f32
    dropout: ["0.5:123", "0.25:843921:1238976"]
    dropout_mask: [false, true]
    post_ops: [none, "select:f32:per_oc"]

  - name: over 2^16 terms, rows or columns, with a bias
    shape: [1x70001:70001x2, 65539x1:1x1, 65539x1x1:65539x1x1, 1x1:1x65539]
    dtype: [f32, f16, bf16]
    bias: f32
