# GPT-2's table: one token, and two short prompts.
driver: embedding
cases:
  - shape: ["50257x768:1x1", "50257x768:2x130"]
    dtype: [f32, bf16]

  - name: backward
    shape: "50257x768:2x130"
    dir: bwd_data
