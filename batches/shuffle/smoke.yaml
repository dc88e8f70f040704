driver: shuffle
cases:
  - name: passes
    shape: 2x24x6x5
    group: 3
    axis: [1, 2]
    dir: [fwd, bwd_data]
    dtype: [f32, bf16]
    layout: [abx, axb, aBx16b]

  - name: integers
    shape: 3x20x7
    group: 4
    dtype: [s8, s32]
  - name: many channels
    shape: [2x777x3, 1x65541]
    group: 3
    dtype: [f32, f16, bf16]
