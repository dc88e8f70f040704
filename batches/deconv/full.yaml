driver: deconv
cases:
  - name: channel tails
    shape: ["2x1x5x6:1x1x3x3", "2x1x5x6:8x1x3x3", "2x1x5x6:19x1x3x3", "2x3x5x6:1x3x3x3",
      "2x3x5x6:8x3x3x3", "2x3x5x6:19x3x3x3", "2x16x5x6:1x16x3x3", "2x16x5x6:8x16x3x3",
      "2x16x5x6:19x16x3x3", "2x17x5x6:1x17x3x3", "2x17x5x6:8x17x3x3", "2x17x5x6:19x17x3x3",
      "2x1x5x6:1x1x1x1", "2x1x5x6:32x1x1x1", "2x17x5x6:1x17x1x1", "2x17x5x6:32x17x1x1"]
    dir: [fwd, bwd_data, bwd_weights]
    dtype: [f32, bf16]
    layout: [any, abx, "axb:any:axb"]

  - name: windows
    shape: ["1x1x21:1x1x2", "1x1x21:8x1x2", "1x8x21:1x8x2", "1x8x21:8x8x2", "1x8x21:8x8x5"]
    stride: [1, 2, 3]
    dilation: [1, 2]
    pad: [0, 1, 6]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [any, "axb:any:axb"]

  - name: uneven windows in int8
    shape: ["1x1x8x40:1x1x2x4", "1x1x8x40:18x1x2x4", "1x5x8x40:1x5x2x4", "1x5x8x40:18x5x2x4",
      "1x4x8x9:16x4x3x1"]
    stride: [1, 2x1, 1x2]
    pad: [0, 0x1, 2x3]
    pad_end: [0, 1x2]
    dtype: ["u8:s8:f32", "s8:s8:s32"]
    layout: "axb:any:axb"

  - name: three spatial axes
    shape: ["1x1x3x4x5:17x1x2x3x1", "1x9x3x4x5:17x9x2x3x1", "1x8x1x1x7:8x8x1x1x3"]
    stride: [1, 2]
    pad: [0, 0x0x1]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [any, abx, "axb:any:axb"]

  - name: groups
    shape: ["2x4x6x7:4x1x3x3", "2x4x6x7:8x1x3x3", "2x12x6x7:20x3x3x3", "1x32x6x7:32x8x1x1"]
    groups: 4
    stride: [1, 2]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [any, abx, "axb:any:axb"]

  - name: depthwise
    shape: ["1x19x7x9:19x1x3x3", "2x19x5x5:19x1x5x5"]
    groups: 19
    stride: [1, 2]
    pad: [0, 2]
    dtype: [f32, bf16, "u8:s8:f32", "s8:s8:s32"]
    layout: [any, "axb:any:axb"]
    post_ops: [none, "add:f32:per_oc+relu"]

  - name: layouts
    shape: ["2x5x4x3:6x5x2x2", "2x1x4x1:1x1x2x1"]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [axb, "aBx8b:any:aBx8b", "aBx16b:any:aBx16b", "abx:any:axb", "axb:any:abx", dcba,
      "abx+1:abx:abx", "abx:abx+1:abx", "abx:abx:abx+1"]

  - name: post-ops
    shape: ["2x8x5x5:1x8x3x3", "2x8x5x5:19x8x3x3", "2x8x5x5:19x8x1x1"]
    bias: f32
    dtype: [f32, "u8:s8:f32"]
    layout: [any, abx, "axb:any:axb"]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: quantisation
    shape: ["2x3x5x5:19x3x3x3", "2x20x5x5:19x20x3x3"]
    pad: [0, 1]
    dtype: ["u8:s8:f32", "s8:s8:s32", "u8:s8:u8", s8]
    layout: any
    scales: [none, "src+wei:per_oc+dst"]
    zero_points: [none, src, dst, "src:per_oc+dst:per_oc"]

  - name: int8 strides on each kind of kernel
    shape: ["1x3x2x3:2x3x1x1", "1x3x2x3:17x3x2x3"]
    stride: [2, 3x2]
    pad: [0, 0x1]
    pad_end: [0, 0x-1]
    dtype: ["s8:s8:f32", "u8:s8:f32"]
    layout: "axb:any:axb"
    isa: [none, avx2, sse41]

  - name: bias into gaps and padding
    shape: "2x3x5x2:3x3x1x2"
    bias: f32
    layout: ["abx:abx:abx+1", "abx:abx:aBx4b", "abx:abx:aBx8b", "abx+1:abx:abx"]
    post_ops: [none, relu]

  - name: rows shorter than the stride
    shape: ["1x3x1:2x3x5", "2x3x2:19x3x5"]
    stride: [2, 3]
    pad: 2
    layout: "axb:any:axb"
    post_ops: [none, "add:f32:per_oc"]
    threads: [1, 3]

  - name: long sums and threads
    shape: ["1x600x4x4:5x600x3x3", "9x4x20x20:8x4x3x3"]
    bias: f32
    dir: [fwd, bwd_data, bwd_weights]
    layout: any
    threads: [1, 3, 8]

  - name: over 2^16 terms, rows or columns, with a bias
    shape: [1x70001x1:2x70001x1, 65539x1x1:1x1x1, 1x1x65539:1x1x3]
    dtype: [f32, f16, bf16]
    bias: f32
