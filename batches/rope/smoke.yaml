driver: rope
cases:
  - name: given tables
    shape: 2x3x17x24
    pairing: [half, interleaved]
    dtype: [f32, bf16, f16]
    rotary: [0, 10]

  - name: computed angles
    shape: 2x2x33x64
    pairing: [half, interleaved]
    base: [10000, 500000]
    rotary: [0, 32]
    dtype: [f32, f16, bf16]

  - name: layouts and backward
    shape: 2x3x5x16
    pairing: [half, interleaved]
    layout: [abx, acbd]
    dir: [fwd, bwd_data]
    inplace: [false, true]

  - name: long
    shape: [1x1x65539x2, 1x1x3x600]
    dtype: [f32, f16, bf16]
  - name: many heads, and over 2^16 elements
    shape: 1x67x9x128
    pairing: [half, interleaved]
    dtype: [f32, f16, bf16]
