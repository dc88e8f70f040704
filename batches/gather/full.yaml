driver: gather
cases:
  - shape: ["1x1:1x1", "17x33:17x33", "17x33:3x9", "2x3x65x5:2x3x64x5"]
    axis: [0, 1]
    dtype: [f32, bf16, f16]
    index_dtype: [s32, s64]
    layout: [abx, abx+8]
    dir: [fwd, bwd_data]

  - name: integers
    shape: "9x263:9x40"
    axis: 1
    dtype: [s8, u8, s32]
