driver: rnn
cases:
  - name: sizes
    shape: [1x1x1, 2x1x16, 3x7x33, 2x65x8]
    hidden: [0, 5, 64]
    cell: [vanilla, lstm, gru, lbr_gru, augru, lbr_augru]
    dir: [fwd, fwd_train, bwd]
    dtype: [f32, bf16]

  - name: stacks
    shape: 3x4x20
    cell: [vanilla, lstm, gru, lbr_gru]
    layers: [1, 4]
    direction: [left2right, right2left, concat, sum]
    states: [both, initial, final, none]
    dir: [fwd, bwd]

  - name: layouts
    shape: 3x4x17
    cell: [vanilla, lstm, gru, lbr_gru]
    layers: 2
    layout: ["abx:any:abx", "bac:any:bac", "abx:any:bac"]
    gap: [0, 3]
    dir: [fwd, bwd]
    dtype: [f32, bf16]

  - name: plain weights
    shape: 3x4x17
    cell: [vanilla, lstm, gru, lbr_gru]
    layout: abx
    dir: [fwd, fwd_train]

  - name: transposed weights
    shape: 3x4x17
    cell: [vanilla, lstm, gru, lbr_gru]
    layout: "abx:abdec:abx"
    dir: bwd
    accumulate: [false, true]

  - name: leaky relu
    shape: 5x4x17
    activation: relu
    alpha: 0.25
    layers: 2
    dir: [fwd, bwd]
    dtype: [f32, bf16]

  - name: peephole and projection
    shape: [1x3x16, 4x9x35]
    cell: lstm
    hidden: [16, 68]
    peephole: [false, true]
    projection: [0, 16, 85]
    direction: [left2right, sum]
    dir: [fwd, fwd_train, bwd]

  - name: a state of another size
    shape: 1x5x16
    cell: [vanilla, lstm]
    hidden: 34
    state_channels: 9
    dir: [fwd, bwd]

  - name: bf16 throughout
    shape: 6x5x33
    cell: [vanilla, lstm, gru, lbr_gru]
    layers: [1, 2]
    dtype: bf16
    cell_dtype: bf16
    bias: bf16
    dir: [fwd, fwd_train, bwd]

  - name: f16 throughout
    shape: 6x5x33
    cell: [vanilla, lstm, gru, lbr_gru]
    layers: [1, 2]
    dtype: f16
    cell_dtype: f16
    bias: f16

  - name: math modes
    shape: 4x5x32
    cell: [vanilla, lstm, gru, lbr_gru]
    fpmath: [bf16, tf32]

  - name: int8
    shape: [1x2x16, 4x7x37]
    cell: [lstm, gru]
    layers: [1, 3]
    direction: [left2right, concat, sum]
    dtype: ["u8:u8:s8:u8", "u8:u8:s8:f32", "u8:f32:s8:u8", "u8:f32:s8:f32", "s8:s8:s8:s8"]
    wei_scales: per_oc

  - name: int8 with a projection
    shape: 3x5x17
    cell: lstm
    hidden: 40
    projection: 17
    dtype: ["u8:u8:s8:u8", "u8:f32:s8:f32"]
    wei_scales: [common, per_oc]

  - name: many steps
    shape: 1000x2x24
    cell: [vanilla, lstm, gru, lbr_gru]
    dtype: [f32, bf16]

  - name: a speech model's width
    shape: 8x16x240
    cell: [lstm, lbr_gru]
    hidden: 512
    dir: [fwd, bwd]
