driver: reduction
cases:
  - name: algorithms
    shape: [18x37x5:18x1x5, 20x6x67:20x1x1]
    alg: [max, min, sum, mul, mean, norm_lp_max, norm_lp_sum, norm_lp_power_p_max,
          norm_lp_power_p_sum]
    dtype: [f32, bf16]
    eps: 0.5

  - name: integers
    shape: 20x45:20x1
    alg: [max, min, sum, mean]
    dtype: [s8, "u8:f32", "s8:s32"]

  - name: long
    shape: 3x30011:3x1
    alg: [sum, norm_lp_sum]

  - name: post-ops
    shape: 4x19x33:4x19x1
    alg: mean
    layout: [abx, axb]
    post_ops: ["sum+linear:2:1+add:f32:per_oc"]
  - name: rows
    shape: [19x37:19x1, 19x2051:19x1]
    alg: [max, min, sum, mean, norm_lp_sum]
    dtype: [f32, f16, bf16]
  - name: norms
    shape: 19x37:19x1
    alg: [norm_lp_max, norm_lp_sum, norm_lp_power_p_sum]
    p: [1, 3, 2.5]
    eps: [0, 50]
    dtype: [f32, f16, bf16]
  - name: means at one half, and long integers
    shape: [67x2:67x1, 67x4:67x1]
    alg: [mean, max, min]
    dtype: [s8, u8, s32]
  - name: over 2^16 terms
    shape: 70001:1
    alg: [max, min, sum, mean, norm_lp_sum]
    dtype: [f32, f16, bf16]
  - name: integer sums past 2^24
    shape: 150001:1
    alg: sum
    dtype: ["s8:s32", "u8:s32"]
  - name: long means of integers
    shape: 5x1031:5x1
    alg: mean
    dtype: [s8, u8]
  - name: over 2^16 results
    shape: 65539x2:65539x1
    alg: [max, sum, mean]
    dtype: [f32, f16, bf16]
  - name: few terms
    shape: 263x2:263x1
    alg: [norm_lp_max, norm_lp_sum]
    dtype: [f32, f16, bf16]
    eps: [0, 2]
  - name: a stride of 0
    shape: 7x45:7x1
    alg: sum
    layout: ["0x1:ab", "1x0:ab"]
