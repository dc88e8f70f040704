driver: prelu
cases:
  - name: broadcasts
    shape: ["2x17x3x5:2x17x3x5", "2x17x3x5:2x17x3x1", "2x17x3x5:2x17x1x5", "2x17x3x5:2x17x1x1",
      "2x17x3x5:2x1x3x5", "2x17x3x5:2x1x3x1", "2x17x3x5:2x1x1x5", "2x17x3x5:2x1x1x1",
      "2x17x3x5:1x17x3x5", "2x17x3x5:1x17x3x1", "2x17x3x5:1x17x1x5", "2x17x3x5:1x17x1x1",
      "2x17x3x5:1x1x3x5", "2x17x3x5:1x1x3x1", "2x17x3x5:1x1x1x5", "2x17x3x5:1x1x1x1"]
    dir: [fwd, bwd]
    dtype: [f32, bf16]
    layout: [abx, axb, aBx8b, aBx16b]

  - name: ones and layouts
    shape: ["2x1x5:2x1x5", "2x1x5:2x1x1", "2x1x5:1x1x5", "2x1x5:1x1x1", "1x9x1:1x9x1",
      "1x9x1:1x1x1"]
    dir: [fwd, bwd]
    layout: [abx, axb, cba, abx+1, "axb:abx:axb"]

  - name: types and tails
    shape: ["1:1", "9:9", "64:64", "3x33:1x33", "3x64:1x1"]
    dtype: [f32, f16, s8, u8, s32, "s8:f32:s8", "f32:s8:f32", "f32:f32:u8"]

  - name: permuted and finely blocked
    shape: ["2x5x4x3:1x5x1x1", "3x3x1x1:3x3x1x1"]
    dir: [fwd, bwd]
    layout: ["adbc:abx:adbc", "acbd:abx:acbd", aBx4b]
    isa: [none, avx2]

  - name: integer slopes
    shape: ["3x48:3x48", "2x19x3:1x19x1"]
    dtype: ["f32:s8:f32", "f32:s32:f32"]
    isa: [none, avx2, sse41]

  - name: long sums and threads
    shape: ["5x9x601:1x9x1", "5x9x601:1x1x1"]
    dir: [fwd, bwd]
    layout: [abx, axb]
    threads: [1, 3]
