driver: qmatmul
cases:
  - name: ggml
    shape: ["1x512:512x19", "9x768:768x32"]
    format: [q4_0, q4_1, q5_0, q8_0, q4_k, q6_k]
    dtype: [f32, f16]

  - name: GPTQ
    shape: "5x384:384x48"
    format: [gptq, gptq_v2]
    bits: [4, 8]
    group: [32, 128]
    act_order: [false, true]
    dtype: [f32, f16, bf16]

  - name: an odd count of blocks
    shape: "3x96:96x16"
    dtype: [f32, bf16, f16]
  - name: long sums
    shape: "2x16416:16416x8"
    dtype: [f32, f16]
  - name: many rows and columns
    shape: "67x64:64x272"
    dtype: [f32, f16, bf16]
