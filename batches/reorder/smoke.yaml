driver: reorder
cases:
  - name: layouts
    shape: 2x19x3x5
    dtype: [f32, bf16, s8]
    layout: ["abx:axb", "axb:aBx16b", "aBx8b:dcba", "abx+3:abx", "abx:ABx8a8b"]

  - name: types
    shape: 7x73
    dtype: ["f32:f16", "f32:bf16", "f32:s8", "f32:u8", "f32:s32", "f16:f32", "s8:u8", "s32:s8",
            "u8:f32"]
    layout: "ab:ba"

  - name: quantised
    shape: 3x17x9
    dtype: ["f32:s8", "u8:f32", "s8:u8"]
    scales: [src, "src:per_oc+dst:per_oc"]
    post_ops: [none, "sum:0.5"]

  - name: zero points
    shape: 3x17x9
    dtype: "s8:u8"
    zero_points: src+dst

  - name: sizes known at run time
    shape: 2x17x9
    layout: "abx:axb"
    runtime: 7
  - name: over 2^16 elements
    shape: 257x263
    dtype: [f32, f16, bf16, "f32:s8"]
    layout: [abx, "ab:ba"]
  - name: long integers
    shape: 7x73
    dtype: s32
    layout: [abx, "ab:ba"]
  - name: many channels
    shape: 2x263x3
    dtype: ["f32:s8", "f32:u8", "s8:f32"]
    scales: [none, dst, "src:per_oc", "dst:per_oc"]
    zero_points: [none, dst]
