driver: sdpa
cases:
  - name: positions
    shape: ["1x2x1x16:1x2x1x16:1x2x1x16", "1x2x1x16:1x2x17x16:1x2x17x16",
      "1x2x7x16:1x2x7x16:1x2x7x16", "1x2x7x16:1x2x65x16:1x2x65x16", "1x2x33x16:1x2x33x16:1x2x33x16",
      "1x2x33x16:1x2x130x16:1x2x130x16"]
    dtype: [f32, bf16, f16]
    mask: [none, additive, causal, causal_end]

  - name: heads and features
    shape: ["2x4x5x1:2x1x9x1:2x1x9x1", "2x4x5x24:2x1x9x24:2x1x9x24", "2x4x5x64:2x1x9x64:2x1x9x40",
      "2x4x5x1:2x2x9x1:2x2x9x1", "2x4x5x24:2x2x9x24:2x2x9x24", "2x4x5x64:2x2x9x64:2x2x9x40",
      "2x4x5x1:2x4x9x1:2x4x9x1", "2x4x5x24:2x4x9x24:2x4x9x24", "2x4x5x64:2x4x9x64:2x4x9x40"]
    dtype: [f32, bf16]
    mask: [none, causal]
    layout: [abx, acbd, abx+8]

  - name: long rows
    shape: "1x2x2x32:1x1x4099x32:1x1x4099x32"
    dtype: [f32, bf16, f16]
    mask: [none, additive, causal, causal_end]
    scale: [none, 1]

  - name: windows
    shape: ["1x2x1x16:1x2x130x16:1x2x130x16", "1x2x130x16:1x1x130x16:1x1x130x16"]
    mask: [causal, causal_end]
    window: [1, 2, 64, 129, 200]
    softcap: [none, 50]
    dtype: [f32, f16]

  - name: pages
    shape: ["2x4x1x32:2x1x16x32:2x1x16x32", "4x2x5x32:4x2x263x32:4x2x263x32"]
    cache: paged
    page: [1, 16, 128]
    mask: causal_end
    window: [0, 33]
    layout: [abx, acbd]
    dtype: [f32, bf16]

  - name: backward
    shape: ["1x1x1x8:1x1x2x8:1x1x2x8", "2x4x33x24:2x1x65x24:2x1x65x24",
      "1x2x263x64:1x2x600x64:1x2x600x64"]
    dir: bwd
    mask: [none, additive, causal, causal_end]
    dtype: [f32, bf16, f16]
    layout: [abx, acbd]
