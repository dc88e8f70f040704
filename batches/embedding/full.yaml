driver: embedding
cases:
  - shape: ["1x1:1", "7:33", "17x1:2x9", "257x64:2x3x5", "33x130:263", "40000x17:4x65"]
    dtype: [f32, bf16, f16]
    index_dtype: [s32, s64]
    dir: [fwd, bwd_data]

  - name: other axes and types
    shape: "5x37x9:2x7"
    axis: [0, 1, 2]
    dtype: [f32, s8, u8, s32]
    layout: [abx, "cba:ba:abx"]
