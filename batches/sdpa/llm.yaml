# Sizes of Llama 3.1 8B, Qwen2.5 7B and Gemma 2 9B: one token, and a short prompt.
driver: sdpa
cases:
  - name: one token
    shape: ["1x32x1x128:1x8x2049x128:1x8x2049x128", "1x28x1x128:1x4x2049x128:1x4x2049x128",
      "1x16x1x256:1x8x1025x256:1x8x1025x256"]
    dtype: [f32, bf16, f16]
    layout: acbd

  - name: prompt
    shape: ["1x32x130x128:1x8x130x128:1x8x130x128", "1x28x33x128:1x4x161x128:1x4x161x128",
      "1x16x130x256:1x8x130x256:1x8x130x256"]
    dtype: [f32, bf16, f16]
    mask: causal_end
    layout: acbd

  - name: Gemma 2's window and soft-capping
    shape: "1x16x1x256:1x8x4200x256:1x8x4200x256"
    dtype: [f32, bf16]
    mask: causal_end
    window: 4096
    softcap: 50

  - name: decoding from a paged cache
    shape: "4x32x1x128:4x8x520x128:4x8x520x128"
    dtype: [bf16, f16]
    cache: paged
    layout: acbd

  - name: training
    shape: "1x32x130x128:1x8x130x128:1x8x130x128"
    dtype: [f32, bf16]
    dir: bwd
    mask: causal
    layout: acbd
