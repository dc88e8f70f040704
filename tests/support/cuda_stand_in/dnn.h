// cuDNN, with every tensor held as N, C, D, H, W.
#include <array>

#include "common.h"

using Five = std::array<int, 5>;
enum { BAD_PARAM = 2000, DNN_NOT_SUPPORTED = 3000 };

static Five five(const int *values, int count, int leading, int neutral) {
  Five result;
  result.fill(neutral);
  for (int i = 0; i < count; ++i) result[i < leading ? i : 5 - count + i] = values[i];
  return result;
}

struct Tensor {
  Type type;
  Five size, stride;
  long offset(const Five &at) const {
    long total = 0;
    for (int i = 0; i < 5; ++i) total += size[i] > 1 ? (long)at[i] * stride[i] : 0;
    return total;
  }
  double get(const void *data, const Five &at) const { return load(data, offset(at), type); }
  void put(void *data, const Five &at, double value, float beta = 0) const {
    store(data, offset(at), type, beta ? value + beta * get(data, at) : value);
  }
};
struct Window {
  Five kernel, pad, stride, dilation;
  int mode, groups = 1, math = 0;
};
using Of = const Tensor &;
using Scalar = const float &;
using Sums = std::map<long, double>;

template <class F> void each(Five size, F visit) {
  Five at;
  for (at[0] = 0; at[0] < size[0]; ++at[0])
    for (at[1] = 0; at[1] < size[1]; ++at[1])
      for (at[2] = 0; at[2] < size[2]; ++at[2])
        for (at[3] = 0; at[3] < size[3]; ++at[3])
          for (at[4] = 0; at[4] < size[4]; ++at[4]) visit(at);
}

// Each tap of the window at `place` that lies inside the image.
template <class F> void taps(const Window &w, Five kernel, Of image, Five place, F visit) {
  each({1, 1, kernel[2], kernel[3], kernel[4]}, [&](Five tap) {
    Five at = place;
    for (int i = 2; i < 5; ++i) {
      at[i] = place[i] * w.stride[i] - w.pad[i] + tap[i] * w.dilation[i];
      if (at[i] < 0 || at[i] >= image.size[i]) return;
    }
    visit(tap, at);
  });
}

static bool fits(const Window &w, Five kernel, Of x, Of y) {
  for (int i = 2; i < 5; ++i)
    if (y.size[i] != 1 + (x.size[i] + 2 * w.pad[i] - (kernel[i] - 1) * w.dilation[i] - 1) / w.stride[i])
      return false;
  return x.size[0] == y.size[0];
}

static void put_all(Of tensor, void *data, Sums &sums, float alpha, float beta) {
  each(tensor.size, [&](Five at) { tensor.put(data, at, alpha * sums[tensor.offset(at)], beta); });
}

#define ON_DEVICE(...) \
  for (const void *pointer : {__VA_ARGS__}) \
    if (!on_device(pointer)) return BAD_PARAM;
#define DESCRIPTOR(kind, T) \
  API cudnnCreate##kind##Descriptor(T **out) { return create(out); } \
  API cudnnDestroy##kind##Descriptor(T *object) { return destroy(object); }
DESCRIPTOR(Tensor, Tensor) DESCRIPTOR(Filter, Tensor) DESCRIPTOR(Convolution, Window)
DESCRIPTOR(Pooling, Window) DESCRIPTOR(Activation, int)

extern "C" const char *cudnnGetErrorString(int status) {
  return status == BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM" : "CUDNN_STATUS_NOT_SUPPORTED";
}
API cudnnGetProperty(int part, int *value) {
  int parts[] = {9 - has_fault("cudnn8"), 19 * has_fault("cudnn9.19"), 0};
  return *value = parts[part], 0;
}
API cudnnCreate(int **handle) { return create(handle); }
API cudnnDestroy(int *handle) { return destroy(handle); }
API cudnnSetTensorNdDescriptor(Tensor *t, int type, int rank, const int *size, const int *stride) {
  *t = {type == 0 ? F32 : type == 2 ? F16 : BF16, five(size, rank, 2, 1), five(stride, rank, 2, 0)};
  return rank < 4 ? BAD_PARAM : 0;
}
API cudnnSetFilterNdDescriptor(Tensor *t, int type, int format, int rank, const int *size) {
  int status = cudnnSetTensorNdDescriptor(t, type, rank, size, size), step = 1;
  for (int axis : format ? Five{1, 4, 3, 2, 0} : Five{4, 3, 2, 1, 0})
    t->stride[axis] = step, step *= t->size[axis];
  return status;
}
API cudnnSetConvolutionNdDescriptor(Window *w, int rank, const int *pad, const int *stride,
                                    const int *dilation, int mode, int compute) {
  *w = {{}, five(pad, rank, 0, 0), five(stride, rank, 0, 1), five(dilation, rank, 0, 1)};
  return mode != 1 || compute ? BAD_PARAM : 0;
}
API cudnnSetConvolutionGroupCount(Window *w, int groups) { return w->groups = groups, 0; }
API cudnnSetConvolutionMathType(Window *w, int math) { return w->math = math, 0; }
API cudnnSetPoolingNdDescriptor(Window *w, int mode, int, int rank, const int *kernel, const int *pad,
                                const int *stride) {
  *w = {five(kernel, rank, 0, 1), five(pad, rank, 0, 0), five(stride, rank, 0, 1), {1, 1, 1, 1, 1}, mode};
  return 0;
}
API cudnnSetActivationDescriptor(int *, int mode, int, double) { return mode == 1 ? 0 : BAD_PARAM; }

// Algorithm 1 declines dilation, so that the search for another one runs.
#define WORKSPACE_SIZE(way) \
  API cudnnGetConvolution##way##WorkspaceSize(int *, Of, Of, Window *w, Of, int algo, size_t *size) { \
    return *size = 64 * algo, algo == 1 && w->dilation[4] > 1 ? DNN_NOT_SUPPORTED : 0; \
  }
WORKSPACE_SIZE(Forward) WORKSPACE_SIZE(BackwardData) WORKSPACE_SIZE(BackwardFilter)

// Of x, w and y, computes the one at `result` from the other two.
static int convolve(int result, std::array<Tensor, 3> t, std::array<void *, 3> data, const Window &w,
                    float alpha, float beta, int algo, void *workspace, size_t size) {
  ON_DEVICE(data[0], data[1], data[2])
  int inputs = t[1].size[1], outputs = t[1].size[0] / w.groups;
  if (!fits(w, t[1].size, t[0], t[2]) || t[0].size[1] != inputs * w.groups ||
      t[2].size[1] != t[1].size[0] || (algo && (size < 64 || !on_device(workspace, 64))))
    return BAD_PARAM;
  Sums sums;
  each(t[2].size, [&](Five y) {
    taps(w, t[1].size, t[0], y, [&](Five tap, Five x) {
      for (int channel = 0; channel < inputs; ++channel) {
        tap[0] = y[1], tap[1] = channel, x[1] = y[1] / outputs * inputs + channel;
        Five at[] = {x, tap, y};
        double product = 1;
        for (int i = 0; i < 3; ++i)
          if (i != result) product *= factor(t[i].get(data[i], at[i]), w.math != 3);
        sums[t[result].offset(at[result])] += product;
      }
    });
  });
  return put_all(t[result], data[result], sums, alpha, beta), 0;
}
#define CONVOLUTION(way, result, first, second, third) \
  API cudnnConvolution##way(int *, Scalar alpha, Of first##_desc, void *first, Of second##_desc, \
                            void *second, Window *window, int algo, void *workspace, size_t size, \
                            Scalar beta, Of third##_desc, void *third) { \
    return convolve(result, {x_desc, w_desc, y_desc}, {x, w, y}, *window, alpha, beta, algo, workspace, size); \
  }
CONVOLUTION(Forward, 2, x, w, y) CONVOLUTION(BackwardData, 0, w, y, x) CONVOLUTION(BackwardFilter, 1, x, y, w)

API cudnnConvolutionBackwardBias(int *, Scalar alpha, Of y, void *dy, Scalar beta, Of b, void *db) {
  ON_DEVICE(dy, db)
  Sums sums;
  each(y.size, [&](Five at) { sums[b.offset(at)] += y.get(dy, at); });
  return put_all(b, db, sums, alpha, beta), 0;
}
API cudnnAddTensor(int *, Scalar alpha, Of a, void *A, Scalar beta, Of c, void *C) {
  ON_DEVICE(A, C)
  return each(c.size, [&](Five at) { c.put(C, at, alpha * a.get(A, at), beta); }), 0;
}
API cudnnActivationForward(int *, int *, Scalar alpha, Of x, void *X, Scalar beta, Of y, void *Y) {
  ON_DEVICE(X, Y)
  return each(y.size, [&](Five at) { y.put(Y, at, alpha * std::max(x.get(X, at), 0.0), beta); }), 0;
}

static double divisor(const Window &w, Of x, Five place) {
  int inside = 0;
  taps(w, w.kernel, x, place, [&](Five, Five) { ++inside; });
  return w.mode == 2 ? inside : w.kernel[2] * w.kernel[3] * w.kernel[4];
}
API cudnnPoolingForward(int *, const Window &w, Scalar alpha, Of x, void *X, Scalar beta, Of y, void *Y) {
  ON_DEVICE(X, Y)
  if (has_fault("declines")) return DNN_NOT_SUPPORTED;
  if (!fits(w, w.kernel, x, y) || has_fault("bad-param")) return BAD_PARAM;
  each(y.size, [&](Five place) {
    double top = -INFINITY, total = 0;
    taps(w, w.kernel, x, place, [&](Five, Five at) { top = fmax(top, x.get(X, at)), total += x.get(X, at); });
    y.put(Y, place, alpha * (w.mode % 3 ? total / divisor(w, x, place) : top), beta);
  });
  return 0;
}
API cudnnPoolingBackward(int *, const Window &w, Scalar alpha, Of y, void *Y, Of dy, void *DY, Of x,
                         void *X, Scalar beta, Of dx, void *DX) {
  ON_DEVICE(Y, DY, X, DX)
  Sums sums;
  each(y.size, [&](Five place) {
    int found = 0;
    taps(w, w.kernel, x, place, [&](Five, Five at) {
      if (w.mode % 3) sums[dx.offset(at)] += dy.get(DY, place) / divisor(w, x, place);
      else if (x.get(X, at) == y.get(Y, place) && !found++) sums[dx.offset(at)] += dy.get(DY, place);
    });
  });
  return put_all(dx, DX, sums, alpha, beta), 0;
}

// Calls `visit` with the places of each line along C.
template <class F> int lines(Of t, int mode, F visit) {
  each({t.size[0], 1, t.size[2], t.size[3], t.size[4]}, [&](Five at) {
    std::vector<Five> line;
    for (; at[1] < t.size[1]; ++at[1]) line.push_back(at);
    visit(line);
  });
  return mode == 1 ? 0 : BAD_PARAM;
}
API cudnnSoftmaxForward(int *, int algo, int mode, Scalar alpha, Of x, void *X, Scalar beta, Of y, void *Y) {
  ON_DEVICE(X, Y)
  return lines(x, mode, [&](auto &line) {
    double top = -INFINITY, total = 0;
    for (Five at : line) top = fmax(top, x.get(X, at));
    for (Five at : line) total += exp(x.get(X, at) - top);
    for (Five at : line) {
      double value = x.get(X, at) - top - log(total);
      y.put(Y, at, alpha * (algo == 2 ? value : exp(value)), beta);
    }
  });
}
API cudnnSoftmaxBackward(int *, int algo, int mode, Scalar alpha, Of y, void *Y, Of dy, void *DY,
                         Scalar beta, Of dx, void *DX) {
  ON_DEVICE(Y, DY, DX)
  return lines(y, mode, [&](auto &line) {
    double total = 0;
    for (Five at : line) total += dy.get(DY, at) * (algo == 2 ? 1 : y.get(Y, at));
    for (Five at : line) {
      double g = dy.get(DY, at), value = y.get(Y, at);
      dx.put(DX, at, alpha * (algo == 2 ? g - exp(value) * total : value * (g - total)), beta);
    }
  });
}

static double per_channel(Of x) { return x.size[0] * x.size[2] * x.size[3] * x.size[4]; }
API cudnnBatchNormalizationForwardInference(int *, int mode, Scalar alpha, Scalar beta, Of x, void *X,
                                            Of y, void *Y, Of vector, float *scale, float *bias,
                                            float *mean, float *variance, double epsilon) {
  ON_DEVICE(scale, bias, mean, variance) ON_DEVICE(X, Y)
  if (mode != 1 || vector.size != Five{1, x.size[1], 1, 1, 1} || vector.type.bits != 32) return BAD_PARAM;
  each(x.size, [&](Five at) {
    int c = at[1];
    y.put(Y, at, alpha * (bias[c] + scale[c] * (x.get(X, at) - mean[c]) / sqrt(epsilon + variance[c])), beta);
  });
  return 0;
}
API cudnnBatchNormalizationForwardTraining(int *handle, int mode, Scalar alpha, Scalar beta, Of x, void *X,
                                           Of y, void *Y, Of vector, float *scale, float *bias,
                                           double weight, float *running_mean, float *running_variance,
                                           double epsilon, float *mean, float *inverse) {
  ON_DEVICE(running_mean, running_variance, mean, inverse)
  Sums sums, squares;
  double count = per_channel(x);
  each(x.size, [&](Five at) { sums[at[1]] += x.get(X, at); });
  each(x.size, [&](Five at) { squares[at[1]] += pow(x.get(X, at) - sums[at[1]] / count, 2); });
  for (int c = 0; c < x.size[1]; ++c) {
    mean[c] = sums[c] / count, inverse[c] = squares[c] / count;
    running_mean[c] = running_mean[c] * (1 - weight) + weight * mean[c];
    running_variance[c] = running_variance[c] * (1 - weight) + weight * squares[c] / (count - 1);
  }
  int status = cudnnBatchNormalizationForwardInference(handle, mode, alpha, beta, x, X, y, Y, vector,
                                                       scale, bias, mean, inverse, epsilon);
  for (int c = 0; c < x.size[1]; ++c) inverse[c] = 1 / sqrt(inverse[c] + epsilon);
  return status;
}
API cudnnBatchNormalizationBackward(int *, int mode, Scalar alpha, Scalar beta, Scalar parameter_alpha,
                                    Scalar parameter_beta, Of x, void *X, Of dy, void *DY, Of dx, void *DX,
                                    Of vector, float *scale, float *d_scale, float *d_bias, double,
                                    float *mean, float *inverse) {
  ON_DEVICE(scale, d_scale, d_bias, mean, inverse) ON_DEVICE(X, DY, DX)
  Sums plain, weighted;
  auto normal = [&](Five at) { return (x.get(X, at) - mean[at[1]]) * inverse[at[1]]; };
  each(x.size, [&](Five at) { plain[at[1]] += dy.get(DY, at), weighted[at[1]] += dy.get(DY, at) * normal(at); });
  each(x.size, [&](Five at) {
    int c = at[1];
    double centred = dy.get(DY, at) - (plain[c] + normal(at) * weighted[c]) / per_channel(x);
    dx.put(DX, at, alpha * centred * scale[c] * inverse[c], beta);
  });
  put_all(vector, d_scale, weighted, parameter_alpha, parameter_beta);
  put_all(vector, d_bias, plain, parameter_alpha, parameter_beta);
  return mode == 1 ? 0 : BAD_PARAM;
}

// The graph API has no stand-in.
API cudnnBackendCreateDescriptor() { return DNN_NOT_SUPPORTED; }
API cudnnBackendDestroyDescriptor() { return BAD_PARAM; }
API cudnnBackendSetAttribute() { return BAD_PARAM; }
API cudnnBackendGetAttribute() { return BAD_PARAM; }
API cudnnBackendFinalize() { return BAD_PARAM; }
API cudnnBackendExecute() { return BAD_PARAM; }
