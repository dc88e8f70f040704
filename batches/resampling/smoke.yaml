driver: resampling
cases:
  - name: passes
    shape: [2x19x5x6:2x19x10x9, 2x8x21:2x8x8, 1x5x3x4x5:1x5x6x3x7]
    alg: [nearest, linear]
    dir: [fwd, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, axb]

  - name: other types
    shape: 2x17x4x4:2x17x7x6
    alg: [nearest, linear]
    dtype: [f16, s8, "u8:f32"]
    layout: axb
  - name: results at one half
    shape: [2x5x4x6:2x5x8x12, 2x5x8x12:2x5x4x6, 2x5x4x6:2x5x7x11]
    alg: linear
    dtype: [f16, s8, u8]
  - name: coordinates that 16-bit floats round
    shape: 1x1x2311:1x1x3001
    alg: [nearest, linear]
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
  - name: over 2^16 pixels, or channels
    shape: [1x1x70001:1x1x9001, 1x65539x1:1x65539x2]
    dtype: [f32, f16, bf16]
  - name: over 2^16 results
    shape: 1x7x67x71:1x7x97x101
    alg: linear
