driver: conv
cases:
  - name: dimensions
    shape: [2x7x19:10x7x3, 2x18x8x9:21x18x3x3, 2x3x12x12:16x3x5x5, 1x6x4x5x6:17x6x2x3x3]
    dtype: [f32, f16, bf16, "u8:s8:s32", "s8:s8:f32"]
    layout: [any, abx, "axb:any:axb"]
    pad: 1

  - name: pointwise
    shape: 2x35x6x7:50x35x1x1
    dtype: [f32, bf16, "u8:s8:f32"]
    layout: any
    stride: [1, 2]
    bias: f32

  - name: geometry
    shape: 1x9x12x14:18x9x3x2
    dtype: [f32, "u8:s8:s32"]
    layout: any
    stride: [1, 2x3]
    dilation: [1, 2]
    pad: [0, 2x1]
    pad_end: [none, 0x1]

  - name: groups
    shape: [2x24x7x7:36x8x3x3]
    groups: 3
    dtype: &types [f32, bf16, "u8:s8:f32", "s8:s8:s32"]
    layout: [any, abx]
    pad: 1

  - name: depthwise
    shape: [2x20x9x9:20x1x3x3]
    groups: 20
    dtype: *types
    layout: any
    stride: [1, 2]
    pad: 1
    bias: f32

  - name: strided memory
    shape: 2x5x6x7:6x5x3x3
    layout: ["abx+2", "axb+3:abx:axb+1", "dcba:cdba:bacd", "aBx8b:any:aBx8b"]

  - name: post-ops
    shape: 2x10x7x8:19x10x3x3
    dtype: [f32, bf16, "u8:s8:f32"]
    layout: any
    bias: f32
    scales: none
    post_ops: [relu, "sum:0.5+clip:-2:3", "add:f32:per_oc+relu", "mul:f32:full:axb"]

  - name: quantised
    shape: 2x16x7x8:20x16x3x3
    dtype: ["u8:s8:u8", s8, "u8:s8:f32"]
    layout: any
    pad: 1
    bias: f32
    scales: [none, src+wei:per_oc+dst]
    zero_points: [none, src+dst]

  - name: one channel over padding
    shape: 1x1x32x64:1x1x2x4
    dtype: ["s8:s8:s32"]
    layout: ["acdb:any:acdb"]
    stride: 2x1
    pad: 0x1
    pad_end: 0x2

  - name: threads
    shape: 3x24x14x14:40x24x3x3
    dtype: [f32, bf16, "u8:s8:s32"]
    layout: any
    pad: 1
    threads: 4

  - name: backward
    shape: [2x18x8x9:21x18x3x3, 3x8x20:16x8x1]
    dir: [bwd_data, bwd_weights]
    dtype: [f32, bf16]
    layout: [any, abx]
    stride: [1, 2]
    pad: [0, 1]
    bias: f32

  - name: backward in groups
    shape: [2x16x7x7:16x1x3x3, 2x32x7x7:48x2x3x3]
    groups: 16
    dir: [bwd_data, bwd_weights]
    layout: any
    dilation: [1, 2]
    pad: 1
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
    shape: 2x457x3x4:7x457x3x3
    dtype: [f32, f16, bf16, "u8:s8:s32", "s8:s8:s32", "u8:s8:f32"]
    bias: [none, f32]
  - name: over 2^16 terms, rows or columns
    shape: [1x23339x3:2x23339x3, 65539x1x1:1x1x1, 1x1x65541:1x1x3]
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
  - name: a zero point over padding
    shape: 2x7x5x6:9x7x3x3
    dtype: ["u8:s8:f32", "u8:s8:s32"]
    pad: 1
    zero_points: src
  - name: over 2^16 gradients
    shape: 2x1x35003:2x1x3
    dir: bwd_weights
    bias: f32
    dtype: [f32, f16, bf16]
  - name: over 2^16 integer terms, rows or columns
    shape: [1x21847x3:2x21847x3, 1x1x65541:1x1x3]
    dtype: ["u8:s8:s32", "s8:s8:s32"]
