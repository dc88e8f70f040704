driver: binary
cases:
  - name: operators
    shape: [3x19x23:3x19x23, 3x19x23:1x19x1]
    alg: [add, sub, mul, div, max, min, ge, gt, le, lt, eq, ne]
    dtype: [f32, f16, bf16, s8]

  - name: broadcasts
    shape: [2x17x3x5:1x1x1x1, 2x17x3x5:2x1x3x5, 2x17x3x5:1x1x1x5, 2x17x3x5:2x17x1x1,
            1x17x1x5:2x17x3x5]
    alg: [add, div]
    layout: [abx, axb, "axb:abx:any"]

  - name: mixed types
    shape: 7x45:7x45
    alg: [add, mul]
    dtype: ["u8:s8:f32", "f32:f32:s8", "s8:f32:u8", "bf16:f32:bf16", "f32:f16:f16", s32]

  - name: memory
    shape: 2x19x3x4:2x19x3x4
    alg: sub
    layout: [abx+2, aBx16b, "aBx8b:abx:aBx8b", "abx:axb:dcba"]

  - name: permuted with an axis of 1
    shape: 2x3x1x4:1x1x1x1
    alg: mul
    layout: ["acbd:abcd:acbd"]

  - name: attributes
    shape: 4x21x6:4x21x6
    alg: add
    dtype: [f32, bf16, u8]
    scales: [none, src0+src1]
    post_ops: ["linear:2:1", "sum:0.5+relu", "max:f32:per_oc"]

  - name: threads
    shape: 5x48x301:1x48x1
    alg: mul
    threads: 4

  - name: in place
    shape: 3x19x23:1x19x1
    alg: sub
    inplace: true
  - name: saturation
    shape: 7x45:7x45
    alg: [add, sub, mul, max]
    dtype: [u8, s32]
  - name: over 2^16 rows or columns
    shape: [65539x1:65539x1, 2x65539:1x65539]
    alg: [add, mul]
    dtype: [f32, f16, bf16]
  - name: over 2^16 elements
    shape: 257x257:257x257
    alg: [sub, div, max, min, ge, eq]
  - name: a stride of 0
    shape: 7x45:7x45
    alg: sub
    layout: ["ab:0x1:ab", "1x0:ab:ab"]
