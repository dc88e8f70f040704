# Llama 3.1's vocabulary, and the experts of Mixtral and DeepSeek-V3.
driver: gather
cases:
  - name: the logit of each label
    shape: "33x128256:33x1"
    axis: 1
    dtype: [f32, bf16]
    dir: [fwd, bwd_data]

  - name: the weights of the chosen experts
    shape: ["130x8:130x2", "130x256:130x8"]
    axis: 1
    dtype: [f32, bf16]
