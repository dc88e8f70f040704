driver: binary
cases:
  - name: operators
    shape: ["1:1", "33:33", "3x17:1x17", "3x17:3x1", "3x17:1x1"]
    alg: [add, sub, mul, div, max, min, eq, ge, gt, le, lt, ne]
    dtype: [f32, bf16, f16, s8, u8, s32]

  - name: broadcasts
    shape: ["2x17x3x5:2x17x3x5", "2x17x3x5:2x17x3x1", "2x17x3x5:2x17x1x5", "2x17x3x5:2x17x1x1",
      "2x17x3x5:2x1x3x5", "2x17x3x5:2x1x3x1", "2x17x3x5:2x1x1x5", "2x17x3x5:2x1x1x1",
      "2x17x3x5:1x17x3x5", "2x17x3x5:1x17x3x1", "2x17x3x5:1x17x1x5", "2x17x3x5:1x17x1x1",
      "2x17x3x5:1x1x3x5", "2x17x3x5:1x1x3x1", "2x17x3x5:1x1x1x5", "2x17x3x5:1x1x1x1"]
    alg: sub
    dtype: [f32, bf16, "u8:s8:f32"]
    layout: [abx, axb, aBx8b, aBx16b, "axb:abx:axb", "abx:axb:abx", "aBx8b:abx:aBx8b"]
    post_ops: [none, "mul:f32:per_oc"]

  - name: a source that broadcasts first
    shape: ["1x17x3x5:2x17x3x5", "2x1x3x5:2x17x1x5", "1x1x1x1:2x17x3x5"]
    alg: sub
    layout: [abx, axb, aBx8b, aBx16b]

  - name: permutations
    shape: ["2x3x4x5:2x3x4x5", "2x3x4x5:1x1x1x1", "1x3x4x5:1x3x4x5", "1x3x4x5:1x1x1x1",
      "2x1x4x5:2x1x4x5", "2x1x4x5:1x1x1x1", "2x3x1x5:2x3x1x5", "2x3x1x5:1x1x1x1", "2x3x4x1:2x3x4x1",
      "2x3x4x1:1x1x1x1", "2x1x1x5:2x1x1x5", "2x1x1x5:1x1x1x1"]
    alg: sub
    layout: ["abcd:abcd:abcd", "abdc:abcd:abdc", "acbd:abcd:acbd", "acdb:abcd:acdb",
      "adbc:abcd:adbc", "adcb:abcd:adcb", "bacd:abcd:bacd", "badc:abcd:badc", "bcad:abcd:bcad",
      "bcda:abcd:bcda", "bdac:abcd:bdac", "bdca:abcd:bdca", "cabd:abcd:cabd", "cadb:abcd:cadb",
      "cbad:abcd:cbad", "cbda:abcd:cbda", "cdab:abcd:cdab", "cdba:abcd:cdba", "dabc:abcd:dabc",
      "dacb:abcd:dacb", "dbac:abcd:dbac", "dbca:abcd:dbca", "dcab:abcd:dcab", "dcba:abcd:dcba"]

  - name: layouts that differ
    shape: ["2x9x5:2x9x5", "2x9x1:2x9x1", "2x9x5:1x9x1"]
    alg: sub
    layout: ["abc:abc:abc", "abc:abc:acb", "abc:abc:abc+1", "abc:acb:abc", "abc:acb:acb",
      "abc:acb:abc+1", "abc:cba:abc", "abc:cba:acb", "abc:cba:abc+1", "abc:aBx8b:abc",
      "abc:aBx8b:acb", "abc:aBx8b:abc+1", "acb:abc:abc", "acb:abc:acb", "acb:abc:abc+1",
      "acb:acb:abc", "acb:acb:acb", "acb:acb:abc+1", "acb:cba:abc", "acb:cba:acb", "acb:cba:abc+1",
      "acb:aBx8b:abc", "acb:aBx8b:acb", "acb:aBx8b:abc+1", "abc+1:abc:abc", "abc+1:abc:acb",
      "abc+1:abc:abc+1", "abc+1:acb:abc", "abc+1:acb:acb", "abc+1:acb:abc+1", "abc+1:cba:abc",
      "abc+1:cba:acb", "abc+1:cba:abc+1", "abc+1:aBx8b:abc", "abc+1:aBx8b:acb", "abc+1:aBx8b:abc+1"]

  - name: post-ops
    shape: ["2x17x3x5:2x17x3x5", "2x1x1x5:1x1x1x5"]
    alg: add
    dtype: [f32, s8]
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: [relu, "sum:0.5", "add:f32", "mul:f32:per_oc", "sub:f32:full", "max:s8:1",
      "lt:f32:per_oc", "prelu:per_oc", "linear:2:1+sum+add:f32:per_oc+tanh"]

  - name: operand broadcasts
    shape: "2x17x3x5:1x17x1x1"
    alg: add
    layout: [abx, axb, aBx8b, aBx16b]
    post_ops: ["add:f32:0", "add:f32:1", "add:f32:2", "add:f32:3", "add:f32:4", "add:f32:5",
      "add:f32:6", "add:f32:7", "add:f32:8", "add:f32:9", "add:f32:10", "add:f32:11", "add:f32:12",
      "add:f32:13", "add:f32:14", "add:f32:15"]

  - name: scales, in place
    shape: ["5x33:5x33", "5x33:1x33"]
    alg: [add, mul]
    dtype: [f32, bf16, f16, s8, u8]
    scales: [none, src0+src1]
    inplace: [false, true]

  - name: 8-bit results, where layouts differ
    shape: ["2x3x8:2x3x8", "2x19x3:2x19x3"]
    alg: [add, div]
    dtype: ["f32:f32:s8", "s8:f32:s8", u8]
    layout: ["abx:axb:abx", "abx:abx:axb", aBx8b]
    post_ops: [none, "add:f32"]
    isa: [none, avx2]

  - name: operands beside axes of 1
    shape: ["2x3x1:1x1x1", "2x3x1:2x3x1", "1x3x5:1x3x1", "2x3x5:2x3x5"]
    alg: add
    layout: [abc, acb, bac, cba]
    post_ops: ["add:f32:1", "add:f32:per_oc", "add:f32:4"]

  - name: six axes
    shape: "2x1x3x2x1x2:2x1x3x2x1x2"
    alg: sub
    layout: ["abcdfe:abx:abx", "abx:abcdfe:abx", "axb:abx:axb"]

  - name: tails on lower instruction sets
    shape: "2x19x3:1x19x1"
    alg: sub
    dtype: [f32, "f32:f32:u8"]
    layout: [abx, axb, aBx8b]
    post_ops: [none, "mul:f32:per_oc", "lt:f32:per_oc"]
    isa: [avx2, sse41]

  - name: threads
    shape: ["3x67x101:3x67x101", "3x67x101:1x67x1"]
    alg: sub
    layout: [abx, axb]
    threads: [3, 8]
