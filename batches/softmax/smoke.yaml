driver: softmax
defaults:
  alg: [softmax, logsoftmax]
cases:
  - name: axes
    shape: 5x19x4x33
    axis: [0, 1, 3]
    dtype: [f32, f16, bf16]
    layout: [abx, axb]

  - name: lengths
    shape: [64x2, 16x16, 9x1001]
    dtype: [f32, "bf16:f32", "f32:f16"]

  - name: memory
    shape: 4x21x6
    axis: 1
    layout: [abx+3, cab, aBx8b, aBx16b, "abx:any"]

  - name: quantised
    shape: 16x45
    dtype: [s8, "u8:s8", "f32:s8", "s8:f32"]
    scales: src+dst

  - name: post-ops
    shape: 8x37
    post_ops: ["linear:2:1", "mul:f32:per_oc"]

  - name: threads
    shape: 67x513
    threads: 4

  - name: backward
    shape: 5x19x33
    dir: bwd_data
    axis: [1, 2]
    dtype: [f32, bf16]
    inplace: [false, true]

  - name: relaxed
    shape: 9x101
    dtype: [f32, bf16]
    relaxed: true
  - name: rows
    shape: [19x67, 7x2051]
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
  - name: over 2^16 columns
    shape: 2x70001
    dtype: [f32, f16, bf16]
  - name: over 2^16 rows
    shape: 65539x2
    dtype: [f32, f16, bf16]
  - name: over 2^16 gradients
    shape: 1x70001
    dir: bwd_data
    dtype: [f32, f16, bf16]
  - name: a long axis that is not the last
    shape: 2x1031x3
    axis: 1
    dir: [fwd, bwd_data]
    dtype: [f32, f16, bf16]
