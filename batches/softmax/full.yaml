driver: softmax
cases:
  - name: tails
    shape: [3x1, 3x7, 3x8, 3x9, 3x15, 3x16, 3x17, 3x31, 3x33, 3x65]
    alg: [softmax, logsoftmax]
    dir: [fwd, bwd_data]
    dtype: [f32, bf16, f16]

  - name: axes and layouts
    shape: [2x17x3x5, 2x1x4x5, 2x9x1x1]
    axis: [0, 1, 2, 3]
    dir: [fwd, bwd_data]
    layout: [abx, axb, aBx8b, aBx16b, dcba, abx+1]
    inplace: [false, true]

  - name: quantisation
    shape: [3x33, 2x17x5]
    axis: 1
    dtype: ["f32:u8", "f32:s8", "s8:f32", u8, "bf16:f32"]
    scales: [none, src+dst]

  - name: post-ops
    shape: [2x17x3x5, 2x1x1x5]
    axis: [1, 3]
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: [relu, "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1", "lt:f32:per_oc",
      "prelu:per_oc", "linear:2:1+add:f32:per_oc+tanh"]

  - name: operands beside axes of 1, on lower instruction sets
    shape: [2x9x1, 1x19x3]
    axis: [1, 2]
    layout: [abx, axb, bac]
    post_ops: ["add:f32:per_oc", "lt:f32:per_oc"]
    isa: [none, avx2, sse41]

  - name: gradients in another layout
    shape: [3x9, 2x9x3]
    axis: [0, 1]
    dir: bwd_data
    layout: ["axb:abx", "abx:axb", "bax:abx", "aBx8b:abx"]

  - name: 8 bits in blocks
    shape: 3x21x2
    axis: 1
    dtype: [u8, "f32:u8"]
    scales: "dst:common:0.0078125"
    layout: [aBx8b, aBx16b]
    isa: [none, avx2]

  - name: long rows and threads
    shape: [2x20011, 301x40]
    alg: [softmax, logsoftmax]
    dir: [fwd, bwd_data]
    threads: [1, 3]
