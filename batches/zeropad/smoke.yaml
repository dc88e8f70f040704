driver: zeropad
cases:
  - shape: [3x17x5, 19x1x2x3]
    dtype: [f32, bf16, s8]
    layout: [aBx8b, Abx16a, ABx4b16a4b]
