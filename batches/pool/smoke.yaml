driver: pool
defaults:
  alg: [max, avg_np, avg_p]
cases:
  - name: passes
    shape: 2x19x9x10
    kernel: 3
    stride: [1, 2]
    pad: 1
    dir: [fwd, fwd_train, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, axb]

  - name: dimensions
    shape: [2x17x21, 1x9x5x6x7]
    kernel: 2
    dilation: [1, 2]
    dir: [fwd, bwd_data]
    layout: aBx8b

  - name: other types
    shape: 2x35x8x8
    kernel: 2x3
    stride: 2
    dtype: [f16, s8, u8]
    layout: axb
  - name: ties and padding
    shape: 2x9x8x8
    kernel: 2
    stride: [1, 2]
    pad: [0, 1]
    dtype: [f32, f16, s8, u8]
  - name: axes that differ
    shape: 2x5x9x11
    kernel: 3x2
    stride: 2x1
    dilation: [1, 1x3]
    pad: 1x0
    pad_end: [none, 2x1]
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
  - name: counts that 16-bit floats round
    shape: 1x19x47x47
    kernel: 47
    dtype: [f32, f16, bf16, s8, u8]
  - name: gradients of large windows
    shape: 1x35x19x20
    kernel: 19
    dir: bwd_data
    dtype: [f32, f16, bf16]
  - name: over 2^16 pixels, or channels
    shape: [1x1x2x35001, 1x65539x2]
    kernel: 2
    alg: [max, avg_np]
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
  - name: a window of over 2^16 pixels
    shape: 1x1x263x263
    kernel: 263
    dtype: [f32, f16, bf16]
  - name: gradients of a window of over 2^16 pixels
    shape: 1x3x263x263
    kernel: 263
    alg: [avg_np, avg_p]
    dtype: [f16, bf16]
    dir: bwd_data
