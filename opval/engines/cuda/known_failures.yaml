# Real defects of NVIDIA's libraries. docs/cuda.md has a case and the evidence for each name.
# Which kernel cuDNN takes is its own secret, so each entry covers more cases than fail.
version: 1
known_failures:
  - &cudnn
    name: conv-f16-negative-infinity
    why: Some f16 kernels write 0 where the result is -Inf.
    driver: [conv, deconv]
    when: case.dtype == 'f16'
    implementation: "cudnnConvolutionForward:*"
    fill: edge
    fault: mismatch
    of: cuDNN
    versions: 9.19.0
    partial: true

  - <<: *cudnn
    name: conv-nan-crosses-groups
    why: An Inf or a NaN in one group gives NaN in others.
    when: case.dtype != 'f32' and case.groups > 1
    implementation: ["cudnnConvolutionForward:*", "cudnnConvolutionBackwardData:*"]
    reason: "*(all NaN)*"

  - <<: *cudnn
    name: conv-nan-spreads-with-stride
    why: An Inf or a NaN gives NaN in results that do not depend on it.
    when: case.dtype != 'f32' and max(case.stride) > 1
    implementation: "cudnnConvolutionBackwardData:*"
    reason: "*(all NaN)*"

  - &depthwise
    <<: *cudnn
    name: conv-depthwise-nan-spreads
    why: An Inf or a NaN at the image's edge gives NaN in taps that never meet it.
    when: case.groups == src.shape[1] > 1
    implementation: "cudnnConvolutionBackwardFilter:*"
    reason: "*of diff_wei*(all NaN)*"

  - <<: *depthwise
    name: conv-depthwise-f16-sums
    why: With the channels last, the weights' gradient is off by several ULP.
    when: >-
      case.dtype == 'f16' and case.groups == src.shape[1] > 1
      and (src.channels_last or src.tag == 'any')
    fill: [random, edge]
    reason: "*of diff_wei*"

  - <<: *cudnn
    name: logsoftmax-strided-cancels
    why: It subtracts max + log(sum), in which a large maximum swallows the logarithm.
    driver: softmax
    when: case.alg == 'logsoftmax'
    implementation: "cudnnSoftmaxForward:strided"
    fill: [exact, random, edge]
