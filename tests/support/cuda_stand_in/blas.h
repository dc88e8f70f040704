// cuBLASLt: column-major, as its documentation defines D = epilogue(alpha op(A) op(B) + beta C).
#include "common.h"

struct Attributes {
  std::map<int, long> values;
  long operator[](int key) const { return values.count(key) ? values.at(key) : 0; }
  int set(int key, const void *value, size_t size) { return memcpy(&(values[key] = 0), value, size), 0; }
};
enum { INVALID_VALUE = 7, NOT_SUPPORTED = 15, WORKSPACE = 512 };
enum { COMPUTE, SCALE_TYPE, POINTER_MODE, TRANSA, TRANSB, EPILOGUE = 7, BIAS, A_SCALE = 17, B_SCALE };
enum { TYPE, ROWS = 2, COLS, LD, BATCHES, BATCH_STRIDE };
using Description = const Attributes &;

extern "C" const char *cublasLtGetStatusName(int status) {
  return status == NOT_SUPPORTED ? "CUBLAS_STATUS_NOT_SUPPORTED" : "CUBLAS_STATUS_INVALID_VALUE";
}
API cublasLtGetProperty(int, int *value) { return *value = 0, 0; }
API cublasLtCreate(int **handle) { return create(handle); }
API cublasLtDestroy(int *handle) { return destroy(handle); }
API cublasLtMatmulDescCreate(Attributes **out, int compute, int scale) {
  return create(out, {{{COMPUTE, compute}, {SCALE_TYPE, scale}}});
}
API cublasLtMatrixLayoutCreate(Attributes **out, int type, long rows, long columns, long leading) {
  if (leading < rows) return INVALID_VALUE;
  return create(out, {{{TYPE, type}, {ROWS, rows}, {COLS, columns}, {LD, leading}, {BATCHES, 1}}});
}
API cublasLtMatmulPreferenceCreate(Attributes **out) { return create(out); }
#define OBJECT(kind) \
  API cublasLt##kind##Destroy(Attributes *object) { return destroy(object); } \
  API cublasLt##kind##SetAttribute(Attributes *object, int key, void *value, size_t size) { \
    return object->set(key, value, size); \
  }
OBJECT(MatmulDesc) OBJECT(MatrixLayout) OBJECT(MatmulPreference)

API cublasLtMatmulAlgoGetHeuristic(int *, Description op, Description a, Description b, Description,
                                   Description d, Description wishes, int wanted, Bits *result, int *count) {
  bool ta = op[TRANSA], tb = op[TRANSB];
  if (a[ta ? COLS : ROWS] != d[ROWS] || b[tb ? ROWS : COLS] != d[COLS] ||
      a[ta ? ROWS : COLS] != b[tb ? COLS : ROWS] || a[BATCHES] != d[BATCHES] ||
      b[BATCHES] != d[BATCHES] || wishes[1] < WORKSPACE)
    return INVALID_VALUE;
  if (a[TYPE] >= 28 && (!ta || tb)) return NOT_SUPPORTED;  // FP8 needs "TN"
  *count = has_fault("declines") ? 0 : wanted > 1 ? 2 : 1;
  for (int tile = 0; tile < *count; ++tile, result += 12) {
    result[0] = 7, result[1] = wishes[5], result[2] = wishes[6], result[3] = wishes[8];
    result[4] = tile, result[8] = WORKSPACE;
  }
  return 0;
}
API cublasLtMatmulAlgoConfigGetAttribute(Bits *algo, int key, int *value, size_t, size_t *written) {
  return *value = algo[key ? 4 : 0], *written = 4, 0;
}

static Type blas_type(int code) {
  static const std::map<int, Type> types{{0, F32},   {2, F16},   {3, {8, 0}}, {10, {32, 0}},
                                         {14, BF16}, {28, E4M3}, {29, E5M2}};
  return types.at(code);
}

API cublasLtMatmul(int *, Description op, void *alpha, void *A, Description a, void *B, Description b,
                   void *beta, void *C, Description c, void *D, Description d, Bits *algo,
                   void *workspace, size_t workspace_size, void *stream) {
  int mode = op[POINTER_MODE], epilogue = op[EPILOGUE];
  void *bias = (void *)op[BIAS];
  if (!on_device(A) || !on_device(B) || !on_device(C) || !on_device(D) || (bias && !on_device(bias)) ||
      on_device(alpha) != (mode != 0) || on_device(beta) != (mode == 1) || stream || algo[0] != 7 ||
      (Bits)A % algo[1] || (Bits)B % algo[2] || (Bits)D % algo[3] || (Bits)workspace % 256 ||
      workspace_size < WORKSPACE || !on_device(workspace, WORKSPACE))
    return INVALID_VALUE;
  memset(workspace, 1, WORKSPACE + has_fault("overrun"));
  Type scalar = blas_type(op[SCALE_TYPE]), result = blas_type(d[TYPE]), bias_type = result;
  if (result.bits == 8) bias_type = F32;
  if (a[TYPE] >= 28 && d[TYPE] == 0) bias_type = BF16;
  double scale = 1;
  for (int key : {A_SCALE, B_SCALE})
    if (op[key]) scale *= *(float *)op[key];
  for (long batch = 0; batch < d[BATCHES]; ++batch) {
    auto at = [&](Description m, long row, long column, bool transposed = false) {
      return batch * m[BATCH_STRIDE] + (transposed ? row * m[LD] + column : column * m[LD] + row);
    };
    long rows = d[ROWS], columns = d[COLS], depth = a[op[TRANSA] ? ROWS : COLS];
    std::vector<double> left(rows * depth), right(columns * depth);
    for (long k = 0; k < depth; ++k) {
      for (long i = 0; i < rows; ++i)
        left[i * depth + k] = load(A, at(a, i, k, op[TRANSA]), blas_type(a[TYPE]));
      for (long j = 0; j < columns; ++j)
        right[j * depth + k] = load(B, at(b, k, j, op[TRANSB]), blas_type(b[TYPE]));
    }
    if (epilogue >= 256) {
      auto &summed = epilogue == 256 ? left : right;
      for (size_t i = 0; i < summed.size() / depth; ++i) {
        double total = 0;
        for (long k = 0; k < depth; ++k) total += summed[i * depth + k];
        store(bias, i, bias_type, total);
      }
    }
    for (auto *side : {&left, &right})
      for (double &value : *side) value = factor(value, op[COMPUTE] == 75 || op[COMPUTE] == 77);
    for (long i = 0; i < rows; ++i)
      for (long j = 0; j < columns; ++j) {
        double x = 0, old = load(beta, 0, scalar), *l = &left[i * depth], *r = &right[j * depth];
        for (long k = 0; k < depth; ++k) x += l[k] * r[k];
        x *= scale * load(alpha, mode == 4 ? i : 0, scalar);
        if (old) x += old * load(C, at(c, i, j), result);
        if (epilogue & 4) x += load(bias, i, bias_type);
        if (epilogue & 2) x = fmax(x, 0);
        if (epilogue & 32) x *= 0.5 + 0.5 * tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
        if (algo[4] && has_fault("second_tile")) x = 0;
        store(D, at(d, i, j), result, x);
      }
  }
  return 0;
}
