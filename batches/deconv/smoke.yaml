driver: deconv
cases:
  - name: passes
    shape: [2x18x5x6:21x18x3x3, 2x7x11:10x7x4, 1x5x3x3x4:6x5x2x2x2]
    dir: [fwd, bwd_data, bwd_weights]
    dtype: [f32, bf16]
    layout: any
    stride: [1, 2]
    bias: f32

  - name: geometry
    shape: 2x16x6x7:16x8x3x3
    groups: 2
    dir: [fwd, bwd_data, bwd_weights]
    layout: [any, abx]
    dilation: [1, 2]
    pad: 1

  - name: quantised
    shape: 2x16x5x5:20x16x3x3
    dtype: ["u8:s8:s32", "s8:s8:f32", "u8:s8:u8"]
    layout: any
    stride: [1, 2]
    scales: src+wei:per_oc
    post_ops: [none, relu]
  - name: plain tensors
    shape: 2x7x5x6:9x7x3x3
    dtype: [f32, f16, bf16]
    bias: [none, f32]
    post_ops: [none, "relu:3", "relu:-0.5"]
  - name: plain tensors of bytes
    shape: 2x7x5x6:9x7x3x3
    dtype: [s8, "u8:s8:u8", "u8:s8:f32"]
    scales: [none, src+wei:per_oc+dst]
    zero_points: [none, src]
  - name: long sums, past 2^24 in integers
    shape: 2x4099x2:7x4099x1
    dtype: [f32, f16, bf16, "u8:s8:s32", "s8:s8:s32", "u8:s8:f32"]
    bias: [none, f32]
  - name: over 2^16 terms, rows or columns
    shape: [1x70001x1:2x70001x1, 65539x1x1:1x1x1, 1x1x65539:1x1x3]
    dtype: [f32, f16, bf16]
  - name: over 2^8 biases
    shape: 1x3x4:263x3x2
    dtype: [f32, f16, bf16]
    bias: f32
  - name: axes that differ
    shape: 1x4x9x11:6x4x3x2
    dir: [fwd, bwd_data, bwd_weights]
    stride: [1, 1x2]
    dilation: [1, 2x3]
    pad: 2x1
    pad_end: [none, 1x0]
    dtype: [f32, f16, bf16]
  - name: over 2^16 integer terms, rows or columns
    shape: [1x65539x1:2x65539x1, 1x1x65539:1x1x3]
    dtype: ["u8:s8:s32", "s8:s8:s32"]
