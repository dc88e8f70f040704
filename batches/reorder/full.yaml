driver: reorder
cases:
  - name: permutations
    shape: [2x3x4x5, 1x3x4x5, 2x1x4x5, 2x3x1x5, 2x3x4x1, 2x1x1x5, 2x17x1x1, 1x1x1x9, 8x16x8x9]
    layout: ["abcd:abcd", "abcd:abdc", "abcd:acbd", "abcd:acdb", "abcd:adbc", "abcd:adcb",
      "abcd:bacd", "abcd:badc", "abcd:bcad", "abcd:bcda", "abcd:bdac", "abcd:bdca", "abcd:cabd",
      "abcd:cadb", "abcd:cbad", "abcd:cbda", "abcd:cdab", "abcd:cdba", "abcd:dabc", "abcd:dacb",
      "abcd:dbac", "abcd:dbca", "abcd:dcab", "abcd:dcba"]
    dtype: [f32, "f32:s8"]

  - name: blocks and gaps
    shape: [2x3x4x5, 17x19x1x3, 16x32x2x2]
    layout: ["abx:axb", "abx:aBx8b", "abx:aBx16b", "abx:ABx8a8b", "abx:axb+3", "axb:axb",
      "axb:aBx8b", "axb:aBx16b", "axb:ABx8a8b", "axb:axb+3", "aBx8b:axb", "aBx8b:aBx8b",
      "aBx8b:aBx16b", "aBx8b:ABx8a8b", "aBx8b:axb+3", "abx+1:axb", "abx+1:aBx8b", "abx+1:aBx16b",
      "abx+1:ABx8a8b", "abx+1:axb+3"]
    dtype: [f32, "f32:bf16", "u8:f32"]

  - name: types
    shape: [1x1, 9x33, 16x64]
    layout: [abx, "ab:ba"]
    dtype: ["f32:f32", "f32:bf16", "f32:f16", "f32:s8", "f32:u8", "f32:s32", "bf16:f32",
      "bf16:bf16", "bf16:f16", "bf16:s8", "bf16:u8", "bf16:s32", "f16:f32", "f16:bf16", "f16:f16",
      "f16:s8", "f16:u8", "f16:s32", "s8:f32", "s8:bf16", "s8:f16", "s8:s8", "s8:u8", "s8:s32",
      "u8:f32", "u8:bf16", "u8:f16", "u8:s8", "u8:u8", "u8:s32", "s32:f32", "s32:bf16", "s32:f16",
      "s32:s8", "s32:u8", "s32:s32"]

  - name: quantisation
    shape: 2x17x5
    layout: [abx, "abx:axb", "abx:aBx8b"]
    dtype: ["f32:s8", "u8:f32", "s8:u8"]
    scales: [none, src+dst, "src:per_oc", "dst:5"]
    zero_points: [none, src+dst]
    post_ops: [none, "sum:0.5"]

  - name: threads
    shape: 5x67x101
    layout: ["abx:axb", "abx:aBx16b"]
    threads: [3, 8]

  - name: transposed tiles with attributes
    shape: [1x8x8, 2x16x9]
    dtype: [f32, "f32:s8", "f32:s32", s32]
    layout: ["axb:abx", abx]
    scales: [none, "dst:common:2"]
    zero_points: [none, "dst:common:11"]
    post_ops: [none, "sum:0.5"]
    isa: [avx2, sse41]

  - name: 4 bits beside axes of 1
    shape: [4x6x2, 4x6x1]
    dtype: ["f32:s4", "u4:f32"]
    layout: [abx, "bac:abx"]
    scales: [none, "src:common:2"]

  - name: weights with compensation
    shape: 19x21x3
    dtype: ["f32:s8", s8]
    layout: ["abx:ABx4b16a4b", "abx:cba"]
    s8s8_comp: [0, 1]
    zp_comp: [0, 1]
    scales: [none, "src:1"]
