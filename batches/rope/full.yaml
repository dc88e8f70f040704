driver: rope
cases:
  - name: sizes
    shape: [1x1x1x2, 1x1x1x64, 3x1x7x6, 2x5x65x80, 1x2x257x130]
    pairing: [half, interleaved]
    dtype: [f32, bf16, f16, "bf16:f32"]
    base: [none, 10000, 1000000]
    dir: [fwd, bwd_data]

  - name: part of the features
    shape: 2x3x9x80
    rotary: [2, 20, 64]
    pairing: [half, interleaved]
    dtype: [f32, bf16]
    table_dtype: [f32, bf16]
    layout: [abx, acbd, abx+8]
