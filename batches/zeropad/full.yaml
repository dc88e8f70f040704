driver: zeropad
cases:
  - shape: [1x1, 33x7, 16x31x3, 9x33x5x2, 7x19x2x3x4]
    dtype: [f64, f32, f16, u8]
    layout: [aBx4b, aBx16b, aBx32b, Axb8a, ABx8a8b, ABx16b16a, ABx8b16a2b, ABx2a8b8a2b]
