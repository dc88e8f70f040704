driver: cast
cases:
  - name: floats
    shape: [4x130, 3x5x67]
    dtype: ["f32:f16", "f32:bf16", "f16:f32", "bf16:f16", "f32:f8_e5m2", "f8_e4m3:bf16", "s8:f32"]

  - name: integers
    shape: 4x130
    dtype: ["f32:s8", "f32:u8", "f16:s32", "f32:s4", "s32:u8", "s64:s32", "f64:u64"]
    rounding: [rint, trunc]
    saturate: [false, true]

  - name: tiles with tails
    shape: 5x131
    dtype: "f32:f16"
    tile: [1x32, 2x64, 8x256]

  - name: memory
    shape: 2x18x3x4
    dtype: ["f32:f16", "u4:f32", "f32:f4_e2m1"]
    layout: ["abx:axb", "abx+2", "aBx8b:abx"]
  - name: no second rounding
    shape: 4x130
    dtype: ["f64:f16", "f64:bf16", "f64:f32", "s64:f32", "s32:f16", "s32:bf16", "s32:f32", "f16:bf16",
            "bf16:f32", "f32:f8_e4m3", "f16:f8_e4m3", "f16:f8_e5m2"]
  - name: wide integers
    shape: 4x130
    dtype: ["f32:s32", "f32:s16", "f32:s64", "s32:s8"]
    rounding: [none, rint]
    saturate: true
  - name: over 2^16 elements
    shape: 65539x1
    dtype: ["f32:f16", "f32:bf16", "f16:f32", "bf16:f32"]
