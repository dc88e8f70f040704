# The key projections of Llama 3.1 8B and Qwen2.5 7B: one token, and a few.
driver: qmatmul
cases:
  - name: ggml
    shape: ["1x4096:4096x1024", "16x4096:4096x1024", "1x3584:3584x512"]
    format: [q4_0, q8_0, q4_k, q6_k]

  - name: GPTQ
    shape: ["1x4096:4096x1024", "16x4096:4096x1024"]
    format: gptq
    act_order: [false, true]
    dtype: f16
