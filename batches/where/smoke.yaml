driver: where
cases:
  - name: sources
    shape: [67, 2x19x5]
    dtype: [f32, f16, bf16, s8, s64]
    sources: [tensor, "scalar:tensor", "tensor:scalar", scalar]

  - name: memory
    shape: 2x19x3x4
    layout: [axb, abx+2, aBx16b]

  - name: conditions
    shape: 7x45
    cond: [bool, u8]
  - name: over 2^16 elements
    shape: 65539x1
    dtype: [f32, f16, bf16]
