# Sizes of Llama 3.1 8B, Qwen2.5 7B and Gemma 2 9B: one token, and a short prompt.
driver: add_rmsnorm
cases:
  - shape: [1x4096, 130x4096, 1x3584, 130x3584]
    eps: [1e-5, 1e-6]
    dtype: [f32, bf16, f16]
