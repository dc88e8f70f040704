driver: matmul
cases:
  - name: tails
    shape: [7x33:33x19, 1x257:257x65, 65x129:129x1, 48x64:64x96]
    dtype: [f32, f16, bf16, "bf16:bf16:f32", "u8:s8:f32", "s8:s8:s32"]
    post_ops: [none, relu]

  - name: layouts
    shape: [13x37:37x22]
    dtype: [f32, bf16, "u8:s8:s32"]
    layout: [any, "ba:ab:ab", "ab:ba:ab", "ba:ba:ab", "ab:ab:ba", "ab+5:ba+3:ab+1"]

  - name: batches
    shape: [2x3x5x17:2x3x17x9, 2x3x5x17:1x3x17x9, 2x1x5x17:2x3x17x9]
    dtype: [f32, bf16, "s8:s8:f32"]
    layout: [abx, "acbd:abdc:abcd"]

  - name: bias
    shape: [2x11x24:2x24x35]
    dtype: [f32, f16, bf16, "u8:s8:f32"]
    bias: f32
    bias_mask: [per_oc, common, 2, full]

  - name: post-ops
    shape: [12x48:48x35]
    dtype: [f32, bf16, "u8:s8:f32"]
    scales: [wei:per_oc]
    post_ops: [sum, "linear:2:1+gelu_tanh", "add:f32:per_oc+relu:0.25", "mul:f32:full+logistic"]

  - name: quantised
    shape: [10x70:70x33]
    dtype: ["u8:s8:u8", s8, "u8:s8:f32", "s8:s8:s32"]
    bias: [none, f32]
    scales: [none, src+wei:per_oc+dst, "src:common:0.25+dst:common:2"]
    zero_points: [none, src+dst, src+wei]

  - name: compared with an operand
    shape: 4x8:8x19
    post_ops: ["ge:f32:2"]

  - name: threads
    shape: [97x300:300x130]
    dtype: [f32, bf16, "u8:s8:s32"]
    threads: 4

  - name: sizes known at run time
    shape: 13x37:37x22
    dtype: [f32, "u8:s8:s32"]
    runtime: ["1:0", 3]
    bias: f32

  - name: FP8
    shape: 12x64:64x35
    dtype: ["f8_e4m3:f8_e4m3:f32", "f8_e5m2:f8_e4m3:bf16"]
    scales: [none, src+wei:per_oc]

  - name: compressed weights
    shape: 6x128:128x34
    dtype: ["f32:s8:f32", "f32:u4:f32", "bf16:s4:bf16", "f16:u4:f16"]
    scales: ["wei:per_oc", "wei:full:32x1"]
    zero_points: [none, "wei:full:u8:32x1"]

  - name: lowered math mode
    shape: 12x64:64x35
    fpmath: [tf32, bf16]

  - name: scalars from the host
    shape: 10x70:70x33
    dtype: "u8:s8:f32"
    scales: src:host+dst:host
    zero_points: src:host
  - name: plain tensors
    shape: 21x35:35x19
    dtype: [f32, f16, bf16]
    bias: [none, f32]
    post_ops: [none, "relu:3", "relu:-0.5"]
  - name: plain tensors of bytes
    shape: 21x35:35x19
    dtype: [s8, "u8:s8:u8", "u8:s8:f32"]
    scales: [none, src+wei:per_oc+dst]
    zero_points: [none, src]
  - name: long sums, past 2^24 in integers
    shape: 5x4099:4099x7
    dtype: [f32, f16, bf16, "u8:s8:s32", "s8:s8:s32", "u8:s8:f32"]
    bias: [none, f32]
  - name: over 2^16 terms, rows or columns
    shape: [1x70001:70001x2, 65539x1:1x1, 65539x1x1:65539x1x1, 1x1:1x65539]
    dtype: [f32, f16, bf16]
  - name: over 2^8 biases
    shape: 3x5:5x263
    dtype: [f32, f16, bf16]
    bias: f32
  - name: batches that both broadcast
    shape: 1x3x5x9:2x1x9x7
  - name: over 2^16 integer terms, rows or columns
    shape: [1x65539:65539x2, 65539x1:1x1, 1x1:1x65539]
    dtype: ["u8:s8:s32", "s8:s8:s32"]
  - name: a stride of 0
    shape: 3x5x19:3x19x7
    layout: ["abx:0x7x1:abx", "19x0x1:abx:abx"]
