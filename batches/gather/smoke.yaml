driver: gather
cases:
  - shape: ["7x37x9:7x37x9", "7x37x9:5x11x4"]
    axis: [0, 1, 2]
    dtype: [f32, bf16]
    dir: [fwd, bwd_data]

  - name: long axes
    shape: ["3x65539:3x67", "2x5:2x1031"]
    axis: 1
    index_dtype: [s32, s64]
    layout: [abx, ba]
    dir: [fwd, bwd_data]
  - name: the first axis
    shape: ["65539x1:65539x1", "3x1031:2x1031"]
    dtype: [f32, f16, bf16]
    dir: [fwd, bwd_data]
