driver: concat
cases:
  - name: channels
    shape: [2x16x3x4:2x16x3x4, 2x5x3x4:2x0x3x4:2x18x3x4]
    dtype: [f32, bf16, s8, "f32:u8", "s8:f32"]
    layout: [abx, axb, "aBx8b:any"]

  - name: axes
    shape: 4x7x9:4x7x9:4x7x9
    axis: [0, 2]
    scales: [none, src0+src2]
  - name: many sources, and long ones
    shape: ["2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1:2x1", "1x300:1x65539:1x7"]
    dtype: [f32, f16, bf16, s32]
