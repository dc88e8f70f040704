driver: add_rmsnorm
cases:
  - shape: [1x1, 9x1, 7x15, 33x64, 2x3x257, 5x4099, 263x5]
    dtype: [f32, bf16, f16, "f32:bf16"]
    residual_dtype: [none, f32]
    eps: [1e-6, 0.25]
    layout: [abx, abx+8]
