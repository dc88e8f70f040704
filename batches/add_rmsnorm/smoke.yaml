driver: add_rmsnorm
cases:
  - shape: [37x67, 2x5x1031]
    dtype: [f32, bf16, f16]
    eps: [1e-5, 0.25]

  - name: mixed types
    shape: 19x130
    dtype: [bf16, f16]
    residual_dtype: [none, f32]
    param_dtype: [none, f32]
    layout: [abx, abx+8]

  - name: long rows
    shape: 2x70001
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x2
    dtype: [f32, f16, bf16]
