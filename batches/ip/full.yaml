driver: ip
cases:
  - name: ones and tails
    shape: ["1x1:1x1", "1x1:8x1", "1x1:35x1", "1x16:1x16", "1x16:8x16", "1x16:35x16", "1x67:1x67",
      "1x67:8x67", "1x67:35x67", "7x1:1x1", "7x1:8x1", "7x1:35x1", "7x16:1x16", "7x16:8x16",
      "7x16:35x16", "7x67:1x67", "7x67:8x67", "7x67:35x67"]
    dir: [fwd, bwd_data, bwd_weights]
    dtype: [f32, bf16]
    bias: [none, f32]
    layout: [abx, any]

  - name: layouts
    shape: ["1x1:1x1", "1x1:18x1", "1x9:1x9", "1x9:18x9", "5x1:1x1", "5x1:18x1", "5x9:1x9",
      "5x9:18x9"]
    dir: [fwd, bwd_data, bwd_weights]
    layout: ["ab:ab:ab", "ab:ab:ba", "ab:ba:ab", "ab:ba:ba", "ba:ab:ab", "ba:ab:ba", "ba:ba:ab",
      "ba:ba:ba", ab+3]

  - name: images
    shape: ["2x5x3:9x5x3", "2x17x2x3:1x17x2x3", "1x8x1x2x2:9x8x1x2x2"]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [any, abx, "axb:axb:ab", "axb:any:ab", "aBx8b:any:ab"]

  - name: post-ops
    shape: ["1x16:1x16", "1x16:19x16", "6x16:1x16", "6x16:19x16"]
    dtype: [f32, "u8:s8:f32", s8]
    layout: [abx, any]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: quantisation
    shape: ["1x70:1x70", "1x70:33x70", "10x70:1x70", "10x70:33x70"]
    dtype: ["u8:s8:f32", "s8:s8:s32", "u8:s8:u8", s8]
    bias: [none, f32]
    layout: [abx, any]
    scales: [none, "src+wei:per_oc+dst"]

  - name: one row or column on lower instruction sets
    shape: ["1x9:1x9", "1x9:4x9", "5x1:4x1"]
    dir: [fwd, bwd_data, bwd_weights]
    layout: [ab, "ba:ab:ab", "ab:ba:ab"]
    isa: [avx2, sse41]

  - name: int8 images
    shape: ["2x3x3:2x3x3", "1x17x2x2:19x17x2x2"]
    dtype: ["s8:s8:f32", "u8:s8:u8"]
    layout: [any, "axb:any:ab", "abx:any:ab"]
    isa: [none, avx2]

  - name: long sums and threads
    shape: ["2x5000:17x5000", "900x9:20x9"]
    dir: [fwd, bwd_data, bwd_weights]
    layout: any
    threads: [1, 3, 8]

  - name: over 2^16 terms, rows or columns, with a bias
    shape: [1x70001:2x70001, 65539x1:1x1, 1x1:65539x1]
    dtype: [f32, f16, bf16]
    bias: f32
