# Sizes of Llama 3.1 8B, Qwen2.5 7B and Gemma 2 9B: one token, and a short prompt.
driver: rope
cases:
  - shape: [1x32x1x128, 1x32x130x128, 1x28x130x128, 1x16x130x256]
    pairing: [half, interleaved]
    base: [none, 500000]
    dtype: [f32, bf16, f16]
    layout: acbd
