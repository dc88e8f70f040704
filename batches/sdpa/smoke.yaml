driver: sdpa
cases:
  - name: masks
    shape: [2x2x19x32:2x2x19x32:2x2x19x32, 1x6x5x16:1x2x37x16:1x2x37x24]
    mask: [none, additive, causal, causal_end]
    dtype: [f32, f16, bf16]

  - name: decoding
    shape: 2x8x1x64:2x2x300x64:2x2x300x64
    layout: [abx, acbd]
    scale: [none, 0.3]

  - name: several blocks of keys and of queries
    shape: [1x1x131x16:1x1x263x16:1x1x263x16, 1x2x4x8:1x1x65539x8:1x1x65539x8]
    mask: [additive, causal_end]
    dtype: [f32, f16]

  - name: sliding window and soft-capping
    shape: 1x4x19x16:1x2x150x16:1x2x150x16
    mask: [causal, causal_end]
    window: [0, 7]
    softcap: [none, 20]
    dtype: [f32, bf16]

  - name: soft-capping before the mask
    shape: 1x2x9x16:1x2x37x16:1x2x37x16
    mask: additive
    softcap: 5

  - name: KV cache
    shape: 3x4x2x16:3x2x75x16:3x2x75x16
    cache: [padded, paged]
    mask: [none, causal_end]
    dtype: [f32, f16, bf16]

  - name: backward
    shape: [2x2x19x32:2x2x19x32:2x2x19x32, 1x4x70x16:1x2x137x16:1x2x137x24]
    dir: bwd
    mask: [none, additive, causal]
    dtype: [f32, bf16]

  - name: backward, with a window and soft-capping
    shape: 1x2x19x16:1x1x23x16:1x1x23x16
    dir: bwd
    mask: causal_end
    window: 7
    softcap: [none, 5]
    scale: 0.3
    dtype: [f32, f16, bf16]
  - name: many keys, queries or features
    shape: [1x1x3x8:1x1x4099x8:1x1x4099x8, 1x1x263x8:1x1x263x8:1x1x263x8, 1x1x3x264:1x1x5x264:1x1x5x264]
    mask: [none, causal]
    dtype: [f32, f16, bf16]
  - name: over 2^16 keys
    shape: 1x1x2x4:1x1x98311x4:1x1x98311x4
    dtype: [f32, f16, bf16]
  - name: each option alone
    shape: 1x2x19x16:1x2x37x16:1x2x37x16
    dir: [fwd, bwd]
    scale: [none, 0.6]
    softcap: [none, 5]
    dtype: [f32, f16, bf16]
  - name: windows past whole blocks
    shape: 1x1x300x8:1x1x300x8:1x1x300x8
    mask: causal
    window: [7, 259]
    dtype: [f32, f16, bf16]
  - name: gradients over many keys
    shape: 1x1x23x8:1x1x1031x8:1x1x1031x8
    dir: bwd
    dtype: [f32, f16, bf16]
  - name: gradients in a window
    shape: 1x1x23x8:1x1x23x8:1x1x23x8
    dir: bwd
    mask: causal
    window: 7
    dtype: [f32, f16, bf16]
  - name: long caches
    shape: 3x1x1x8:3x1x1500x8:3x1x1500x8
    cache: [padded, paged]
    dtype: [f32, f16, bf16]
  - name: other pages
    shape: 2x2x1x8:2x2x75x8:2x2x75x8
    cache: paged
    page: [4, 32]
    dtype: [f32, f16, bf16]
  - name: heads that share keys by a stride of 0
    shape: 1x4x9x8:1x4x9x8:1x4x9x8
    layout: "abx:72x0x8x1:72x0x8x1:abx"
