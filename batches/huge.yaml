# Indices and offsets that do not fit 32 bits with a sign. Each case runs in 12 GB.
cases:
  # Over 2^31 elements.
  - reorder shape=2147549191 dtype=s8
  - eltwise shape=2147549191 alg=relu dtype=s8

  # Few elements, and a last row that starts over 2^31 elements after the first.
  - binary shape=66x67:66x67 alg=add dtype=u8 layout=33554496x1:ab:ab
  - binary shape=66x67:66x67 alg=add layout=ab:ab:33554496x1
  - concat shape=66x67:66x5 axis=1 dtype=bf16 layout=ab:ab:33554496x1
  - conv shape=66x5x7:4x5x3 dtype=u8:s8:s32 layout=33554496x1x5:any:acb
  - eltwise shape=66x67 alg=tanh dtype=bf16 layout=33554496x1:ab
  - embedding shape=66x67:263 dtype=bf16 layout=33554496x1:abx:abx
  - gather shape=66x67:19x67 dtype=bf16 layout=33554496x1:abx:abx
  - ip shape=66x67:19x67 dtype=u8:s8:s32 layout=33554496x1:any:ab
  - lnorm shape=66x67 layout=33554496x1:ab
  - matmul shape=66x67:67x19 dtype=u8:s8:s32 layout=33554496x1:ab:ab
  - matmul shape=19x66:66x67 dtype=u8:s8:s32 layout=ab:33554496x1:ab
  - matmul shape=66x67:67x19 layout=ab:ab:33554496x1
  - matmul shape=66x5x67:66x67x19 dtype=bf16 layout=33554496x67x1:abc:abc
  - pool shape=66x5x8 alg=max kernel=2 dtype=s8 layout=33554496x1x5:acb
  - reduction shape=66x67:1x67 alg=sum dtype=s8:s32 layout=33554496x1:ab
  - reorder shape=66x67 dtype=s8:f32 layout=33554496x1:ab
  - reorder shape=66x67 dtype=f32:s8 layout=ab:33554496x1
  - softmax shape=66x67 layout=33554496x1:ab
