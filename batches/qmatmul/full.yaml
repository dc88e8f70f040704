driver: qmatmul
cases:
  - name: ggml
    shape: ["1x256:256x1", "2x256:256x16", "7x1280:1280x33", "33x512:512x80"]
    format: [q4_0, q4_1, q5_0, q8_0, q4_k, q6_k]
    dtype: [f32, bf16, f16, "f16:f32"]
    layout: [abx, abx+8]

  - name: GPTQ
    shape: ["1x256:256x16", "17x768:768x80"]
    format: [gptq, gptq_v2]
    bits: [2, 4, 8]
    group: [16, 64, 256]
    act_order: [false, true]
    dtype: [f32, f16]

  - name: over 2^8 blocks in bf16
    shape: "9x8224:8224x8"
    dtype: bf16
