# Indices and offsets that do not fit 32 bits with a sign. Each case runs in 12 GB.
cases:
  # Over 2^31 elements.
  - reorder shape=2147549191 dtype=s8
  - eltwise shape=2147549191 alg=relu dtype=s8
  - reorder shape=65539x32771 dtype=u8 layout=ab:ba

  # Few elements, and a row that starts over 2^31 elements after the first.
  - binary shape=3x67:3x67 alg=add dtype=u8 layout=1073741888x1:ab:ab
  - binary shape=3x67:3x67 alg=add layout=ab:ab:1073741888x1
  - concat shape=3x67:3x5 axis=1 dtype=bf16 layout=ab:ab:1073741888x1
  - conv shape=3x5x7:4x5x3 dtype=u8:s8:s32 layout=1073741888x1x5:any:acb
  - eltwise shape=3x67 alg=tanh dtype=bf16 layout=1073741888x1:ab
  - embedding shape=3x67:19 dtype=bf16 layout=1073741888x1:abx:abx
  - gather shape=3x67:19x67 dtype=bf16 layout=1073741888x1:abx:abx
  - ip shape=3x67:19x67 dtype=u8:s8:s32 layout=1073741888x1:any:ab
  - lnorm shape=3x67 layout=1073741888x1:ab
  - matmul shape=3x67:67x19 dtype=u8:s8:s32 layout=1073741888x1:ab:ab
  - matmul shape=19x3:3x67 dtype=u8:s8:s32 layout=ab:1073741888x1:ab
  - matmul shape=3x67:67x19 layout=ab:ab:1073741888x1
  - matmul shape=3x5x67:3x67x19 dtype=bf16 layout=1073741888x67x1:abc:abc
  - pool shape=3x5x8 alg=max kernel=2 dtype=s8 layout=1073741888x1x5:acb
  - reduction shape=3x67:1x67 alg=sum dtype=s8:s32 layout=1073741888x1:ab
  - reorder shape=3x67 dtype=s8:f32 layout=1073741888x1:ab
  - reorder shape=3x67 dtype=f32:s8 layout=ab:1073741888x1
  - softmax shape=3x67 layout=1073741888x1:ab
