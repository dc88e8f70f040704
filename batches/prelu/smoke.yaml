driver: prelu
cases:
  - name: broadcasts
    shape: [2x19x4x5:1x19x1x1, 2x19x4x5:2x19x4x5, 2x19x4x5:1x1x1x1, 2x19x4x5:2x1x4x1]
    dir: [fwd, bwd]
    dtype: [f32, bf16]
    layout: [abx, axb]

  - name: other types
    shape: 3x21x7:1x21x1
    dtype: [f16, "s8:f32:s8", "u8:s8:u8"]
  - name: many channels, and long sums
    shape: [2x1031x2:1x1031x1, 65539x1:1x1]
    dir: [fwd, bwd]
    dtype: [f32, f16, bf16]
  - name: ties
    shape: 9x67x7:1x67x1
    dtype: ["s8:f32:s8", s8]
