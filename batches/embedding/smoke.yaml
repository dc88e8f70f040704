driver: embedding
cases:
  - shape: ["300x67:3x19", "65539x3:263"]
    dtype: [f32, bf16, f16]
    index_dtype: [s32, s64]
    dir: [fwd, bwd_data]

  - name: other axes
    shape: "5x37x9:23"
    axis: [0, 1, 2]
    layout: [abx, "abx+8:abx:abx"]
    dir: [fwd, bwd_data]

  - name: long rows, and many that pick one
    shape: ["5x4099:7", "3x5:1031"]
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
  - name: over 2^16 indices
    shape: "5x1:65539"
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
