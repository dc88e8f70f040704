# Real defects of NVIDIA's libraries. Which kernel cuDNN takes is its own secret, so each entry
# covers more cases than fail.
version: 2
met: {cuDNN: 9.19.0}
known_failures:
  - &cudnn
    name: conv-f16-negative-infinity
    why: Some f16 kernels write 0 where the result is -Inf.
    example: conv shape=2x8x7x6:16x8x3x2 dtype=f16 layout=any
    of: cuDNN
    since: 9.19.0
    driver: [conv, deconv]
    when: case.dtype == 'f16'
    implementation: "cudnnConvolutionForward:*"
    fill: edge
    fault: mismatch
    error: any

  - <<: *cudnn
    name: conv-nan-crosses-groups
    why: In 16 bits, an Inf or a NaN in one group gives NaN in others.
    example: conv shape=1x20x1:40x1x1 dir=bwd_data dtype=bf16 groups=20
    when: case.dtype != 'f32' and case.groups > 1
    implementation: ["cudnnConvolutionForward:*", "cudnnConvolutionBackwardData:*"]
    reason: "*(all NaN)*"

  - <<: *cudnn
    name: conv-nan-spreads-with-stride
    why: In 16 bits, an Inf or a NaN gives NaN in elements that the stride skips.
    example: conv shape=1x1x3x5:2x1x1x1 dir=bwd_data dtype=bf16 layout=abx:abx:axb stride=2
    when: case.dtype != 'f32' and max(case.stride) > 1
    implementation: "cudnnConvolutionBackwardData:*"
    reason: "*(all NaN)*"

  - <<: *cudnn
    name: conv-depthwise-nan-spreads
    why: An Inf or a NaN at the image's edge gives NaN in taps that never meet it.
    example: conv shape=4x64x28x28:64x1x3x3 dir=bwd_weights groups=64 layout=axb:any:axb pad=1
    when: case.groups == src.shape[1] > 1
    implementation: "cudnnConvolutionBackwardFilter:*"
    reason: "*of diff_wei*(all NaN)*"
    forms:
      # Here the NaNs come together with the small errors of the next entry.
      - when: &f16_channels_last >-
          case.dtype == 'f16' and case.groups == src.shape[1] > 1
          and (src.channels_last or src.tag == 'any')
        reason: "*of diff_wei*"
        share: 0.25

  - <<: *cudnn
    name: conv-depthwise-f16-sums
    why: With the channels last, the weights' gradient is off by several ULP.
    example: >-
      conv shape=4x64x28x28:64x1x3x3 dir=bwd_weights dtype=f16 groups=64 layout=axb:any:axb pad=1
    when: *f16_channels_last
    implementation: "cudnnConvolutionBackwardFilter:*"
    fill: [random, edge]
    reason: "*of diff_wei*"
    error: 0.005

  - <<: *cudnn
    name: logsoftmax-strided-cancels
    why: It subtracts max + log(sum), in which a large maximum swallows the logarithm.
    example: softmax shape=2x2 alg=logsoftmax axis=0
    driver: softmax
    when: case.alg == 'logsoftmax'
    implementation: "cudnnSoftmaxForward:strided"
    forms:
      - {fill: [exact, random], error: 0.0001}
