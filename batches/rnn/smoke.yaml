driver: rnn
cases:
  - name: cells
    shape: 4x5x19
    cell: [vanilla, lstm, gru, lbr_gru]
    layers: 2
    direction: [left2right, concat]
    dir: [fwd, bwd]
    dtype: [f32, bf16]

  - name: activations
    shape: 3x4x17
    hidden: 33
    activation: [relu, logistic]
    direction: [right2left, sum]
    dir: [fwd_train, bwd]

  - name: attention
    shape: 3x5x20
    cell: [augru, lbr_augru]
    dir: [fwd, bwd]

  - name: peephole and projection
    shape: 3x5x17
    cell: lstm
    hidden: 34
    peephole: [false, true]
    projection: [0, 9]
    dir: [fwd, bwd]

  - name: 16 bits throughout
    shape: 3x5x19
    cell: [lstm, lbr_gru]
    dtype: bf16
    cell_dtype: bf16
    bias: bf16

  - name: int8
    shape: 3x5x20
    cell: [lstm, gru]
    layers: 2
    dtype: ["u8:u8:s8:u8", "u8:f32:s8:f32"]
    wei_scales: [common, per_oc]

  - name: many steps
    shape: 131x2x16
    cell: [vanilla, lstm, gru]
    dir: [fwd, bwd]
  - name: many steps in 16 bits
    shape: 131x1x16
    cell: [lstm, gru]
    dtype: [f16, bf16]
