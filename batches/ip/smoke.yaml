driver: ip
cases:
  - name: passes
    shape: [7x65:33x65, 3x19x3x3:20x19x3x3]
    dir: [fwd, bwd_data, bwd_weights]
    dtype: [f32, f16, bf16]
    layout: [any, abx]
    bias: f32

  - name: attributes
    shape: 9x70:35x70
    dtype: [f32, "u8:s8:f32", s8]
    layout: any
    scales: [none, src+wei:per_oc+dst]
    post_ops: [relu, "sum+add:f32:per_oc"]
  - name: plain tensors
    shape: 21x35:19x35
    dtype: [f32, f16, bf16]
    bias: [none, f32]
    post_ops: [none, "relu:3", "relu:-0.5"]
  - name: plain tensors of bytes
    shape: 21x35:19x35
    dtype: [s8, "u8:s8:u8", "u8:s8:f32"]
    scales: [none, src+wei:per_oc+dst]
  - name: long sums, past 2^24 in integers
    shape: 5x4099:7x4099
    dtype: [f32, f16, bf16, "u8:s8:s32", "s8:s8:s32", "u8:s8:f32"]
    bias: [none, f32]
  - name: over 2^16 terms, rows or columns
    shape: [1x70001:2x70001, 65539x1:1x1, 1x1:65539x1]
    dtype: [f32, f16, bf16]
  - name: over 2^8 biases
    shape: 3x5:263x5
    dtype: [f32, f16, bf16]
    bias: f32
  - name: over 2^16 gradients
    shape: 70001x1:2x1
    dir: bwd_weights
    bias: f32
    dtype: [f32, f16, bf16]
  - name: over 2^16 integer terms, rows or columns
    shape: [1x65539:2x65539, 65539x1:1x1, 1x1:65539x1]
    dtype: ["u8:s8:s32", "s8:s8:s32"]
