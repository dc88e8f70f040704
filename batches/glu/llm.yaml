# Sizes of Llama 3.1 8B, Qwen2.5 7B and Gemma 2 9B: one token, and a short prompt.
driver: glu
cases:
  - name: SwiGLU
    shape: [1x14336, 33x14336, 33x18944]
    dtype: [f32, bf16, f16]
    packed: [false, true]

  - name: GeGLU
    shape: [1x14336, 33x14336]
    alg: gelu_tanh
    dtype: [f32, bf16, f16]
