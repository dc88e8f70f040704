# The example of every listed defect. scripts/list-defects writes this file.
cases:
  # cuda: conv-f16-negative-infinity
  - conv shape=2x8x7x6:16x8x3x2 dtype=f16 layout=any
  # cuda: conv-nan-crosses-groups
  - conv shape=1x20x1:40x1x1 dir=bwd_data dtype=bf16 groups=20
  # cuda: conv-nan-spreads-with-stride
  - conv shape=1x1x3x5:2x1x1x1 dir=bwd_data dtype=bf16 layout=abx:abx:axb stride=2
  # cuda: conv-depthwise-nan-spreads
  - conv shape=4x64x28x28:64x1x3x3 dir=bwd_weights groups=64 layout=axb:any:axb pad=1
  # cuda: conv-depthwise-f16-sums
  - conv shape=4x64x28x28:64x1x3x3 dir=bwd_weights dtype=f16 groups=64 layout=axb:any:axb pad=1
  # cuda: logsoftmax-strided-cancels
  - softmax shape=2x2 alg=logsoftmax axis=0
  # onednn: binary-permuted-unwritten
  - binary shape=2x3x1x4:1x1x1x1 alg=mul isa=avx2 layout=acbd:abcd:acbd
  # onednn: binary-transposed-post-op
  - binary shape=2x2:2x2 alg=add isa=avx2 layout=ba post_ops=add:f32:per_oc
  # onednn: binary-int8-result-layout
  - binary shape=2x2:2x2 alg=add dtype=f32:f32:s8 isa=avx2 layout=abx:abx:ba
  # onednn: binary-int8-padded-crash
  - binary shape=2x3x3:2x3x3 alg=add dtype=f32:f32:s8 isa=avx2 layout=aBx8b post_ops=add:f32
  # onednn: binary-six-axes
  - binary shape=2x1x3x2x1x2:2x1x3x2x1x2 alg=add isa=avx2 layout=abcdfe:abx:abx
  # onednn: binary-permuted-operand
  - binary shape=2x3x1x5:2x3x1x5 alg=sub isa=avx2 layout=acbd:abcd:acbd
  # onednn: binary-int8-two-layouts
  - binary shape=2x3x8:2x3x8 alg=add dtype=s8:f32:s8 isa=avx2 layout=abx:axb:abx
  # onednn: binary-post-op-trailing-ones
  - binary shape=2x2x1:1x1x1 alg=add isa=avx2 post_ops=add:f32:per_oc
  # onednn: binary-division-sets-padding
  - binary shape=2x3x3:2x3x3 alg=div dtype=s8 isa=avx2 layout=aBx8b
  # onednn: binary-post-op-by-width
  - binary shape=2x17x3x5:1x17x1x1 alg=add isa=avx2 layout=axb post_ops=add:f32:8
  # onednn: comparison-post-op
  - binary shape=8:1 alg=add dtype=f32:f32:u8 isa=avx2 post_ops=eq:f32:per_oc
  # onednn: comparison-over-read
  - matmul shape=4x8:8x19 isa=avx512_core post_ops=ge:f32:2
  # onednn: comparison-narrow-vectors
  - resampling shape=2x17x3x5:2x17x6x4 alg=linear isa=avx512_core layout=aBx8b post_ops=lt:u8:per_oc
  # onednn: avx2-tail-post-op-on-avx512
  - matmul shape=12x48:48x35 dtype=u8:s8:f32 post_ops=add:f32:per_oc skip_impl=*avx512*
  # onednn: gelu-erf-overflow
  - eltwise shape=1024 alg=gelu_erf isa=avx512_core
  # onednn: log-of-subnormal
  - eltwise shape=999 alg=log isa=avx2
  # onednn: two-prelu-post-ops
  - matmul shape=1x3x4x4:1x1x4x5 isa=avx2 post_ops=prelu:full+mul:s32+prelu:per_oc
  # onednn: prelu-post-op-refused
  - eltwise shape=2x3 alg=square isa=avx2 post_ops=prelu:per_oc
  # onednn: post-op-in-another-layout
  - pool shape=2x17x4x5 isa=avx2 kernel=2 layout=axb post_ops=sub:f32:full
  # onednn: bf16-padded-sum-leak
  - conv shape=2x5x23:18x5x3 dtype=bf16 isa=avx512_core_bf16 layout=any
  # onednn: bf16-odd-pair-leak
  - conv shape=2x3x8:17x3x3 dir=fwd_train dtype=bf16 isa=avx512_core_bf16 layout=any pad=1 pad_end=0 stride=2
  # onednn: eltwise-s32-wraps
  - eltwise shape=999 alg=relu:-2 dtype=s32 isa=avx2
  # onednn: elu-gradient-near-zero
  - eltwise shape=3x171 alg=elu:0.5 dir=bwd_data isa=avx2
  # onednn: conv-int8-one-channel-padding
  - conv shape=1x1x32x64:1x1x2x4 dtype=s8:s8:s32 isa=avx512_core_vnni layout=acdb:any:acdb pad=0x1 pad_end=0x2 stride=2x1
  # onednn: conv-int8-1x1-over-read
  - conv shape=2x3x2:26x3x1 dtype=s8:s8:f32 isa=avx2 layout=axb:any:axb stride=2
  # onednn: conv-1x1-gradient-scratchpad
  - conv shape=2x4x8x8:8x4x1x1 dir=bwd_weights isa=avx2 layout=axb:any:axb stride=2
  # onednn: conv-division-sets-padding
  - conv shape=1x2x1x1:2x1x1x1 dir=fwd_train groups=2 isa=avx2 layout=any post_ops=div:f32
  # onednn: conv-only-padding-crash
  - conv shape=1x1x2:1x1x1 bias=f32 isa=avx2 layout=axb:any:axb pad=1 pad_end=4 stride=3
  # onednn: conv-gradient-top-padding
  - conv shape=1x3x3x2:4x3x2x1 bias=f32 dir=bwd_weights isa=avx2 layout=axb:any:axb pad=1x0 pad_end=-1x0 stride=2x1
  # onednn: conv-post-op-layout
  - conv shape=2x1x2:2x1x1 isa=avx2 layout=axb:any:axb post_ops=add:f32:3:bca
  # onednn: conv-int8-post-op-one-pixel
  - conv shape=2x1x1:2x1x1 dtype=s8:s8:f32 isa=avx2 layout=abx:any:abx post_ops=add:f32:per_oc
  # onednn: conv-gemm-image-stride
  - conv shape=1x2x1:2x1x1 dir=bwd_data groups=2 isa=avx2 layout=abx:abx:bac
  # onednn: conv-depthwise-bias-gradient
  - conv shape=1x2x1x1:2x1x1x1 bias=bf16 dir=bwd_weights groups=2 isa=avx2 layout=any
  # onednn: conv-depthwise-sum-crash
  - conv shape=1x5x1x3:5x1x1x1 groups=5 isa=sse41 layout=axb:any:axb post_ops=sum
  # onednn: conv-bf16-1x1-odd-channels
  - conv shape=2x3x5x6:32x3x1x1 dtype=bf16 isa=avx512_core_bf16 layout=axb:any:axb skip_impl=brg*
  # onednn: conv-bf16-gemm-post-op-layout
  - conv shape=2x10x7x8:19x10x3x3 dtype=bf16 isa=avx512_core layout=any post_ops=mul:f32:full:axb
  # onednn: deconv-strided-post-op-over-read
  - deconv shape=1x1x1:2x1x5 isa=avx2 layout=axb:any:axb pad=2 post_ops=add:f32:per_oc:axb stride=2
  # onednn: conv-gemm-int8-axis-of-one
  - deconv shape=1x2x2:1x2x1 dtype=u8:s8:f32 isa=avx2
  # onednn: conv-depthwise-tail-post-op
  - conv shape=1x19x7x9:19x1x3x3 dtype=u8:s8:f32 groups=19 isa=avx2 layout=any post_ops=add:f32:per_oc
  # onednn: deconv-s8-wide-stride
  - deconv shape=1x3x2x3:2x3x1x1 dtype=s8:s8:f32 isa=avx2 layout=axb:any:axb stride=3x2
  # onednn: deconv-u8-wide-stride
  - deconv shape=1x3x2x3:2x3x1x1 dtype=u8:s8:f32 isa=avx2 layout=axb:any:axb stride=2
  # onednn: deconv-int8-uneven-width
  - deconv shape=1x3x2x3:5x3x1x4 dtype=s8:s8:f32 isa=avx512_core layout=axb:any:axb pad=0x1 pad_end=0 stride=1x2
  # onednn: deconv-int8-extra-columns
  - deconv shape=1x3x2x3:17x3x2x3 dtype=u8:s8:f32 isa=avx2 layout=axb:any:axb pad=0x1 pad_end=0x-1 stride=2
  # onednn: deconv-gaps-scratchpad
  - deconv shape=2x1x5x1:2x1x1x2 bias=f32 isa=avx2 layout=abx:abx:abx+1
  # onednn: deconv-bias-sets-padding
  - deconv shape=1x1x1:1x1x1 bias=f32 isa=avx2 layout=abx:abx:aBx4b
  # onednn: deconv-1x1-weights-transposed
  - deconv shape=1x2x2:2x2x1 isa=avx512_core
  # onednn: deconv-zero-point-per-channel
  - deconv shape=2x3x5x5:19x3x3x3 dtype=s8 isa=avx2 layout=any zero_points=src:per_oc
  # onednn: ip-one-output
  - ip shape=2x17x2x3:1x17x2x3 isa=avx2 layout=any
  # onednn: ip-int8-images
  - ip shape=2x2x3:2x2x3 dtype=s8:s8:f32 isa=avx2 layout=any
  # onednn: gemm-refuses-to-run
  - ip shape=1x2:2x2 dir=bwd_data isa=avx2 layout=ba:ba:abx
  # onednn: ip-gradient-one-row
  - ip shape=1x9:1x9 dir=bwd_data isa=sse41 layout=ba:ab:ab
  # onednn: matmul-int8-gaps
  - matmul shape=2x1:1x1 dtype=s8:s8:f32 isa=avx2 layout=abx:abx:abx+1
  # onednn: matmul-transposed-result-refused
  - matmul shape=2x1x3:2x3x18 dtype=u8:s8:s32 isa=avx2 layout=abc:abc:acb
  # onednn: matmul-post-op-layout
  - matmul shape=2x1x1:1x1x2 dtype=s8:s8:f32 isa=avx2 post_ops=add:f32:per_oc:aBx8b
  # onednn: matmul-post-op-offset
  - matmul shape=2x1x1:1x1x2 isa=avx2 layout=abx:abx:abx+1 post_ops=add:f32:per_oc
  # onednn: matmul-merged-batch
  - matmul shape=3x1x86x1:1x1x1x1 isa=avx2
  # onednn: matmul-batch-strides
  - matmul shape=1x2x2x2x2:1x1x1x2x2 isa=avx2 layout=abx:abx:abx+1
  # onednn: matmul-heads-inside
  - matmul shape=1x3x5x4:1x3x4x3 isa=avx2 layout=abx:cabd:abx
  # onednn: matmul-batch-gaps
  - matmul shape=1x2x1:2x1x2 isa=avx2 layout=abx:abx+1:abx
  # onednn: matmul-decompression-permuted
  - matmul shape=1x1x1:1x1x2 dtype=f32:s8:f32 isa=avx2 layout=abx:abx:axb
  # onednn: matmul-4-bit-odd-columns
  - matmul shape=1x1:1x1 dtype=f32:s4:f32 isa=avx2 layout=abx:abx+1:abx
  # onednn: matmul-4-bit-zero-points
  - matmul shape=4x64:64x64 dtype=f32:s8:f32 isa=avx2 zero_points=wei:full:u4:32x1
  # onednn: matmul-s32-zero-points-crash
  - matmul shape=4x16:16x2 dtype=f32:s8:f32 isa=avx2 zero_points=wei:per_oc
  # onednn: matmul-long-sum-scratchpad
  - matmul shape=1x1025:1025x18 isa=avx2 layout=abx:any:abx post_ops=sum
  # onednn: matmul-one-column-post-op
  - matmul shape=1x2x2:2x2x1 isa=avx2 layout=axb:abx:abx post_ops=add:f32:1
  # onednn: matmul-scales-along-the-sum
  - matmul shape=4x32:32x16 isa=avx2 scales=wei:3
  # onednn: matmul-src-scale-on-integer-weights
  - matmul shape=4x32:32x16 dtype=f32:s8:f32 isa=avx2 scales=src:common+wei:3:32x1
  # onednn: matmul-e8m0-scales
  - matmul shape=4x4:4x4 dtype=f32:s8:f32 isa=avx2 scales=wei:per_oc:e8m0
  # onednn: bnorm-gaps-workspace
  - bnorm shape=2x1 dir=fwd_train flags=R isa=avx2 layout=abx+1
  # onednn: bnorm-int8-layout-unchosen
  - bnorm shape=2x3x4x5 dtype=s8 flags=G isa=avx2 layout=axb:any
  # onednn: rms-norm-gradient
  - lnorm shape=4x8 dir=bwd_data flags=M isa=avx2
  # onednn: lnorm-sum-ignored
  - lnorm shape=15x3 isa=avx2 post_ops=sum
  # onednn: lnorm-result-layout
  - lnorm shape=2x2 isa=avx2 layout=abx:ba
  # onednn: lnorm-post-op-offset
  - lnorm shape=2x2x1 isa=avx2 layout=bac post_ops=add:f32:per_oc
  # onednn: lnorm-padding-unset
  - lnorm shape=2x3x17 dir=fwd_train flags=CH isa=avx2 layout=aBx8b
  # onednn: lrn-even-window
  - lrn shape=1x16x2x2 alg=within isa=avx2 layout=axb size=2
  # onednn: lrn-window-of-one-crash
  - lrn shape=1x1x1x1 dir=bwd_data isa=avx512_core size=1
  # onednn: lrn-16-bit-tail-gradient
  - lrn shape=1x17x1x1 dir=bwd_data dtype=bf16 isa=avx512_core_bf16 layout=axb
  # onednn: pool-int8-post-op-wraps
  - pool shape=2x17x4x5 alg=avg_p dtype=s8 isa=avx2 kernel=2 layout=axb post_ops=mul:f32:per_oc
  # onednn: pool-bf16-max-gradient
  - pool shape=2x19x9x10 dir=bwd_data dtype=bf16 isa=avx512_core kernel=3 layout=axb pad=1
  # onednn: pool-gradient-gaps
  - pool shape=1x2x1 dir=bwd_data isa=avx2 kernel=1 layout=abx+1
  # onednn: pool-row-major-post-op
  - pool shape=2x17x4x5 isa=avx512_core kernel=2 post_ops=sub:f32:full
  # onednn: pool-max-starts-at-dst-limit
  - pool shape=1x8x9 dtype=f32:u8 isa=avx2 kernel=1 post_ops=square
  # onednn: pool-int8-before-start
  - pool shape=2x1x5x6 dtype=s8 isa=avx2 kernel=2 layout=axb
  # onednn: prelu-integer-slopes-crash
  - prelu shape=48:48 dtype=f32:s8:f32 isa=avx2
  # onednn: prelu-gradient-unwritten
  - prelu shape=1x1x2x2:1x1x2x1 dir=bwd isa=avx2
  # onednn: prelu-stride-of-one
  - prelu shape=1x1:1x1 isa=avx2 layout=2x2:abx:abx
  # onednn: prelu-permuted-channels
  - prelu shape=2x5x4x3:1x5x1x1 isa=avx2 layout=adbc:abx:adbc
  # onednn: prelu-blocks-of-four
  - prelu shape=3x3x1:3x3x1 isa=avx2 layout=aBx4b
  # onednn: reduction-sum-stalls
  - reduction shape=4194304:1 alg=norm_lp_sum fill=exact isa=avx2
  # onednn: reorder-to-s32-wraps
  - cast shape=1x4608 dtype=f32:s32 isa=avx2 rounding=rint saturate=true
  # onednn: reorder-16-bits-to-integers-wraps
  - reorder shape=9x33 dtype=bf16:s8 isa=avx512_core layout=ab:ba
  # onednn: reorder-integers-to-4-bits-unwritten
  - reorder shape=16 dtype=s8:s4 isa=avx2
  # onednn: select-unlisted-types-unwritten
  - where shape=8 dtype=s64 isa=avx2
  # onednn: reorder-scales-on-split-axes
  - reorder shape=1x1x2 isa=avx2 scales=dst:5
  # onednn: reorder-to-4-bits-ignores
  - reorder shape=16 dtype=f32:s4 isa=avx2 scales=src:common:2
  # onednn: reorder-4-bits-permuted
  - reorder shape=2x2x1 dtype=u4:f32 isa=avx2 layout=bac:abx
  # onednn: reorder-8x8-zero-points
  - reorder shape=1x8x8 dtype=f32:s8 isa=avx2 layout=axb:abx zero_points=dst:common
  # onednn: reorder-sum-unaligned-crash
  - reorder shape=9 dtype=f32:s32 isa=sse41 post_ops=sum
  # onednn: reorder-sum-unscaled
  - reorder shape=1 isa=avx2 post_ops=sum:0.5 scales=dst:common:2
  # onednn: reorder-zero-point-wraps
  - reorder shape=999 dtype=s32 isa=avx2 zero_points=dst:common:11
  # onednn: concat-empty-blocks-crash
  - concat shape=1x1x0:1x1x0 isa=avx2 layout=aBx16b
  # onednn: concat-empty-crash
  - concat shape=0x2 isa=avx2 layout=abx:ba
  # onednn: resampling-post-op-one-pixel
  - resampling shape=1x17x5:1x17x1 isa=avx2 post_ops=add:f32:per_oc
  # onednn: resampling-axis-of-one
  - resampling shape=1x8x1:1x8x1 isa=avx2
  # onednn: resampling-post-op-wide-blocks
  - resampling shape=1x9x1:1x9x2 dtype=f32:s8 isa=avx2 layout=aBx16b post_ops=add:f32:per_oc
  # onednn: softmax-bf16-rounds-twice
  - softmax shape=6x19x37 dtype=bf16 isa=avx512_core
  # onednn: softmax-stride-of-one
  - softmax shape=1 isa=avx2 layout=68
  # onednn: softmax-u8-blocks
  - softmax shape=1x9x1 axis=1 dtype=u8 isa=avx2 layout=aBx8b
  # onednn: softmax-8-bit-blocks-not-assembled
  - softmax shape=1x5x2 axis=1 dtype=f32:u8 isa=avx512_core layout=aBx16b
  # onednn: softmax-gradient-layout
  - softmax shape=2x2 dir=bwd_data isa=avx2 layout=ba:abx
  # onednn: softmax-post-op-offset
  - softmax shape=2x2x1 axis=1 isa=avx2 post_ops=add:f32:per_oc
  # onednn: softmax-post-op-per-channel
  - softmax shape=2x17x3x5 isa=avx2 post_ops=mul:f32:per_oc
  # onednn: augru-gradient
  - rnn shape=1x1x2 cell=augru dir=bwd isa=avx2
  # onednn: augru-attention-of-first-rows
  - rnn shape=2x65x8 cell=lbr_augru hidden=5 isa=avx512_core
  # onednn: rnn-no-initial-state-gradient
  - rnn shape=3x4x20 dir=bwd isa=avx2 states=final
  # onednn: gru-16-bit-bias
  - rnn shape=1x1x32 bias=bf16 cell=gru dir=fwd_train dtype=bf16 isa=avx512_core_bf16
  # onednn: gru-second-product-stride
  - rnn shape=2x65x8 cell=gru dtype=bf16 hidden=5 isa=avx512_core_bf16
  # onednn: lstm-wide-projection-gradient
  - rnn shape=1x3x16 cell=lstm dir=bwd hidden=16 isa=avx2 projection=65
  # onednn: lstm-s8-clamped-at-zero
  - rnn shape=1x2x16 cell=lstm dtype=s8 isa=avx512_core_vnni
  # onednn: sparse-weights-sum-in-f16
  - matmul shape=9x300:300x19 dtype=f16 isa=avx2 sparse=wei:csr:0.5
  # onednn: dropout-in-fours
  - eltwise shape=4x16 alg=abs dir=fwd_train dropout=0.5:123 isa=avx2
  # onednn: dynamic-scale-gives-nan
  - matmul shape=9x64:64x64 dtype=f32:f32:f8_e4m3 dynamic_scale=mx isa=avx2
  # onednn: stochastic-rounding-truncates
  - matmul shape=33x40:40x67 dtype=f32:f32:bf16 isa=avx2 stochastic=7
  # onednn: select-post-op-negative-condition
  - matmul shape=9x33:33x19 isa=avx512_core post_ops=select:f32
  # onednn: reorder-4-bit-odd-runs
  - reorder shape=2x6x3x3 dtype=s4:f32 isa=avx2 layout=bacd
  # torch: hardswish-overflow
  - eltwise shape=999 alg=hardswish dtype=bf16
  # torch: gelu-erf-overflow
  - eltwise shape=1024 alg=gelu_erf
  # torch: conv-bf16-neighbour-leak
  - conv shape=2x3x12x12:16x3x5x5 dtype=bf16 layout=axb pad=1
  # torch: gnorm-channels-last-variance
  - gnorm shape=31x4x1x4 groups=2 layout=axb
  # torch: lnorm-backward-scale-cancels
  - lnorm shape=4096x1 dir=bwd flags=CH
  # torch: lnorm-backward-src-cancels
  - lnorm shape=4099x5 dir=bwd_data dtype=f16 flags=CH
  # torch: conv-1x1-gradient-overrun
  - conv shape=2x4x64x64:8x4x1x1 dir=bwd_weights isa=avx2 layout=axb stride=2
  # torch: pool-backward-f16-count
  - pool shape=1x3x263x263 alg=avg_p dir=bwd_data dtype=f16 kernel=263
  # torch: logsoftmax-f16-overflow
  - softmax shape=2x70001 alg=logsoftmax dtype=f16
  # torch: sdpa-nan-query
  - sdpa shape=1x9x8x16:1x3x3x16:1x3x3x16
  # torch: sdpa-causal-scale
  - sdpa shape=1x1x9x8:1x1x19x8:1x1x19x8 mask=causal scale=-0.2
  # torch: cast-integer-rounds-twice
  - cast shape=631x641 dtype=s64:bf16
  # torch: cast-f64-rounds-twice
  - cast shape=9x130 dtype=f64:bf16
  # torch: cast-e8m0-subnormal
  - cast shape=29x130 dtype=f32:e8m0
  # torch: pool-backward-16-bit-sums
  - pool shape=2x9x9x9 dir=bwd_data dtype=bf16 kernel=3
  # torch: conv-16-bit-sums
  - conv shape=2x3x9x9:4x3x3x3 dir=bwd_data dtype=bf16 isa=avx2
  # torch: embedding-backward-16-bit-sums
  - embedding shape=7x16:130 dir=bwd_data dtype=bf16
  # torch: sdpa-backward-16-bit-sums
  - sdpa shape=1x1x263x8:1x1x263x8:1x1x263x8 dir=bwd dtype=bf16
  # torch: lnorm-backward-16-bit-sums
  - lnorm shape=15x67 dir=bwd dtype=bf16 flags=CH
  # torch: product-16-bit
  - reduction shape=20x67:20x1 alg=mul dtype=bf16
  # torch: sum-16-bit-threads
  - reduction shape=3x100000:1x1 alg=sum dtype=bf16 threads=7
  # torch: pow-16-bit-steps
  - eltwise shape=999 alg=pow:1:3 dtype=bf16
  # torch: logistic-backward-f16-steps
  - eltwise shape=99 alg=logistic dir=bwd_data dtype=f16 use_dst=true
  # torch: softmax-16-bit-tail
  - softmax shape=6x19x7 axis=1 dtype=bf16
  # torch: logsoftmax-16-bit-sum
  - softmax shape=60x37 alg=logsoftmax dtype=bf16
  # torch: bnorm-backward-16-bit-strided
  - bnorm shape=8x9x33 dir=bwd_data dtype=bf16 layout=axb
  # torch: linear-resampling-16-bit
  - resampling shape=1x5x3x4x5:1x5x6x3x7 alg=linear dtype=bf16
  # torch: cuda-pool-channels-last-padding
  - pool shape=1x2x3x3 alg=avg_p dir=bwd_data kernel=3 layout=axb pad=1
  # torch: cuda-nearest-resampling-backward-tie
  - resampling shape=1x9x18:1x9x1 dir=bwd_data
  # torch: cuda-shuffle-needs-a-view
  - shuffle shape=1x1x2x2 group=1 layout=dacb:abx
  # torch: cuda-conv-f16-negative-infinity
  - conv shape=2x3x12x12:16x3x5x5 dtype=f16 layout=axb pad=1
  # torch: cuda-pool-backward-16-bit-sums
  - pool shape=2x9x9x9 alg=avg_p dir=bwd_data dtype=bf16 kernel=3
  # torch: cuda-linear-resampling-backward-16-bit-sums
  - resampling shape=2x3x3x5:2x3x6x4 alg=linear dir=bwd_data dtype=bf16
  # torch: cuda-conv-16-bit-sums
  - conv shape=1x25x4x1:4x25x3x1 dir=bwd_data dtype=bf16 layout=abx:abx:axb
  # torch: cuda-softmax-backward-16-bit-products
  - softmax shape=5x19x33 dir=bwd_data dtype=bf16
  # torch: cuda-activation-backward-16-bit-steps
  - eltwise shape=99 alg=tanh dir=bwd_data dtype=bf16 use_dst=true
  # torch: cuda-bnorm-backward-16-bit-products
  - bnorm shape=2x8x3x5 dir=bwd_data dtype=bf16 flags=CH
  # torch: cuda-gnorm-16-bit-statistics
  - gnorm shape=2x4x9x9 dtype=bf16 groups=2
