driver: sum
cases:
  - name: types
    shape: 3x17x5x7
    weights: ["1:1", "0.25:-3:0.3"]
    dtype: [f32, bf16, s8, "bf16:f32", "u8:f32"]

  - name: memory
    shape: 2x19x3x4
    layout: [axb, "abx:axb:aBx8b", "aBx16b:any"]

  - name: in place
    shape: 5x67
    inplace: true
  - name: weights
    shape: 5x67
    weights: ["0.5:0:1", "0.1:-0.3:0.7", "1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1:1"]
    dtype: [f32, f16, bf16, s8, u8]
  - name: over 2^16 elements
    shape: 65539x1
    dtype: [f32, f16, bf16]
