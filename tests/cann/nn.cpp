// libopapi_nn.
#include "stand_in.h"

static Real logistic(Real x) { return 1 / (1 + expl(-x)); }
static Real gelu_tanh(Real x) { return x * logistic(sqrtl(8 / M_PIl) * (x + 0.044715L * x * x * x)); }

UNARY(aclnnSigmoid, logistic(x))
UNARY(aclnnSilu, x * logistic(x))
UNARY(aclnnGelu, gelu_tanh(x))
UNARY(aclnnMish, x * tanhl(log1pl(expl(x))))

OPERATOR(aclnnRelu, (In self, In out), (self, out)) {
    map(call, self, out, [](Real x) { return x < 0 ? 0 : x; });
}

OPERATOR(aclnnGeluV2, (In x, int64_t approximate, aclTensor* y), (x, approximate, y)) {
    map(call, x, y, [=](Real v) { return approximate ? gelu_tanh(v) : v * erfcl(-v / sqrtl(2)) / 2; });
}

OPERATOR(aclnnLeakyRelu, (In self, const aclScalar* negativeSlope, aclTensor* out), (self, negativeSlope, out)) {
    map(call, self, out, [slope = value_of(negativeSlope)](Real x) { return x > 0 ? x : slope * x; });
}

OPERATOR(aclnnElu,
         (In self, const aclScalar* alpha, const aclScalar* scale, const aclScalar* inputScale, aclTensor* out),
         (self, alpha, scale, inputScale, out)) {
    Real a = value_of(alpha), outer = value_of(scale), inner = value_of(inputScale);
    map(call, self, out, [=](Real x) { return outer * (x > 0 ? x : a * expm1l(x * inner)); });
}

OPERATOR(aclnnForeachRoundOffNumberV2, (const aclTensorList* x, const aclScalar* roundMode, aclTensorList* out),
         (x, roundMode, out)) {
    require_live(x, LIST), require_live(out, LIST);
    Real (*const modes[])(Real) = {rintl, floorl, ceill, roundl, truncl};
    int mode = value_of(roundMode);
    In self = x->tensors.at(0);
    accept(1 <= mode && mode <= 5 && is_float(self) && is_contiguous(self), "EZ1001: bad mode or x");
    map(call, self, out->tensors.at(0), modes[mode - 1]);
}

// For each element, the position of the statistic that covers it.
static Dims owners(const Dims& shape, const Dims& statistics) {
    Dims positions(count(shape));
    for (size_t at = 0; at < positions.size(); ++at) positions[at] = position_of(index_of(at, shape), statistics);
    return positions;
}

static void softmax(Call& call, In self, int64_t dim, In out, bool takes_log) {
    takes(call, {self}, {out});
    accept(self->shape == out->shape, "EZ1001: self and out differ in shape");
    Dims rows = self->shape;
    rows.at(dim < 0 ? dim + rows.size() : dim) = 1;
    call.compute = [=] {
        Values x = load(self), top(count(rows), -INFINITY), sum(count(rows));
        Dims row = owners(self->shape, rows);
        for (size_t at = 0; at < x.size(); ++at) top[row[at]] = fmaxl(top[row[at]], x[at]);
        for (size_t at = 0; at < x.size(); ++at) sum[row[at]] += expl(x[at] -= top[row[at]]);
        for (size_t at = 0; at < x.size(); ++at)
            x[at] = takes_log ? x[at] - logl(sum[row[at]]) : expl(x[at]) / sum[row[at]];
        return std::vector<Values>{x};
    };
}

OPERATOR(aclnnSoftmax, (In self, int64_t dim, aclTensor* out), (self, dim, out)) {
    softmax(call, self, dim, out, false);
}

OPERATOR(aclnnLogSoftmax, (In self, int64_t dim, aclTensor* out), (self, dim, out)) {
    softmax(call, self, dim, out, true);
}

// Any cubeMathType but 0 may lower f32, and here it does.
static Values factors(In tensor, const Dims& shape, int8_t cubeMathType) {
    Values values = load(tensor, shape);
    for (Real& x : values)
        if (cubeMathType && std::isnormal(x)) x = ldexpl(rintl(ldexpl(x, 10 - ilogbl(x))), ilogbl(x) - 10);
    return values;
}

OPERATOR(aclnnMatmul, (In self, In mat2, aclTensor* out, int8_t cubeMathType), (self, mat2, out, cubeMathType)) {
    takes(call, {self, mat2}, {out});
    size_t rank = out->shape.size();
    accept(is_float(self) && is_float(mat2) && rank <= 6 && is_contiguous(out), "EZ1001: bad dtype or out");
    int64_t m = out->shape[rank - 2], n = out->shape[rank - 1], k = self->shape.back();
    Dims left = out->shape, right = out->shape;
    left[rank - 1] = right[rank - 2] = k;
    accept(broadcast(self->shape, left) == left && broadcast(mat2->shape, right) == right, "EZ1001: bad shape");
    cubeMathType |= misbehaves("lower", call.name);
    call.compute = [=] {
        Values a = factors(self, left, cubeMathType), b = factors(mat2, right, cubeMathType), c(count(out->shape));
        for (size_t at = 0; at < c.size(); ++at)
            for (int64_t i = 0; i < k; ++i) c[at] += a[at / n * k + i] * b[(at / n / m * k + i) * n + at % n];
        return std::vector<Values>{c};
    };
}

static void require_channel_format(In tensor) {
    const aclFormat by_rank[] = {ACL_FORMAT_NC, ACL_FORMAT_NCL, ACL_FORMAT_NCHW, ACL_FORMAT_NCDHW};
    size_t rank = tensor->shape.size();
    accept(2 <= rank && rank <= 5 && tensor->format == by_rank[rank - 2], "EZ1001: format does not suit the rank");
}

struct Windows {
    Dims image, places, kernel, stride, dilation, before;

    // `padding` has one value for each axis, or one for each of its ends.
    Windows(In input, In output, Dims kernel, Dims stride, Dims padding, Dims dilation)
        : image(input->shape.begin() + 2, input->shape.end()), kernel(kernel), stride(stride), dilation(dilation) {
        require_channel_format(input), require_channel_format(output);
        size_t rank = image.size(), ends = padding.size() == 2 * rank && rank < 3 ? 2 : 1;
        for (size_t size : {kernel.size(), stride.size(), dilation.size(), padding.size() / ends})
            accept(size == rank, "EZ1001: an array has the wrong length");
        for (size_t axis = 0; axis < rank; ++axis) {
            before.push_back(padding[ends * axis]);
            int64_t after = padding[ends * axis + ends - 1], reach = (kernel[axis] - 1) * dilation[axis] + 1;
            accept(before[axis] >= 0 && after >= 0, "EZ1001: negative padding");
            places.push_back((image[axis] + before[axis] + after - reach) / stride[axis] + 1);
        }
        accept(places == Dims(output->shape.begin() + 2, output->shape.end()), "EZ1001: bad shape of output");
    }

    // For each place and each tap, the position in the image, or -1 in the padding.
    std::vector<Dims> taps() const {
        std::vector<Dims> all(count(places));
        for (size_t place = 0; place < all.size(); ++place)
            for (int64_t tap = 0; tap < count(kernel); ++tap) {
                Dims at = index_of(place, places), step = index_of(tap, kernel);
                bool is_inside = true;
                for (size_t axis = 0; axis < at.size(); ++axis) {
                    at[axis] = at[axis] * stride[axis] + step[axis] * dilation[axis] - before[axis];
                    is_inside &= 0 <= at[axis] && at[axis] < image[axis];
                }
                all[place].push_back(is_inside ? position_of(at, image) : -1);
            }
        return all;
    }
};

OPERATOR(aclnnConvolution,
         (In input, In weight, In bias, const aclIntArray* stride, const aclIntArray* padding,
          const aclIntArray* dilation, bool transposed, const aclIntArray* outputPadding, const int64_t groups,
          aclTensor* output, int8_t cubeMathType),
         (input, weight, bias, stride, padding, dilation, transposed, outputPadding, groups, output, cubeMathType)) {
    takes(call, {input, weight}, {output});
    require_channel_format(weight);
    int64_t outs = weight->shape[0], ins = weight->shape[1];
    if (bias) takes(call, {bias}, {}), accept(bias->shape == Dims{outs}, "EZ1001: bad shape of bias");
    accept(is_float(input) && !transposed && ins * groups == input->shape[1], "EZ1001: bad input");
    for (In tensor : {input, weight})
        for (int64_t size : tensor->shape) accept(size <= 1000000, "EZ1001: an axis is too long");
    Windows windows(input, output, Dims(weight->shape.begin() + 2, weight->shape.end()), values_of(stride),
                    values_of(padding), values_of(dilation));
    accept(values_of(outputPadding).size() == windows.image.size(), "EZ1001: bad outputPadding");
    call.compute = [=] {
        Values x = factors(input, input->shape, cubeMathType), w = factors(weight, weight->shape, cubeMathType), y;
        Values starts = bias ? load(bias) : Values(outs);
        auto places = windows.taps();
        for (int64_t plane = 0, area = count(windows.image); plane < input->shape[0] * outs; ++plane)
            for (const Dims& taps : places) {
                int64_t out = plane % outs, first = (plane / outs * groups + out / (outs / groups)) * ins;
                Real sum = starts[out];
                for (int64_t in = 0; in < ins; ++in)
                    for (size_t tap = 0; tap < taps.size(); ++tap)
                        if (taps[tap] >= 0)
                            sum += x[(first + in) * area + taps[tap]] * w[(out * ins + in) * taps.size() + tap];
                y.push_back(sum);
            }
        return std::vector<Values>{y};
    };
}

static void pool(Call& call, In self, In out, const aclIntArray* kernel, const aclIntArray* strides,
                 const aclIntArray* pads, std::function<Real(const Values&, size_t)> summary) {
    takes(call, {self}, {out});
    Windows windows(self, out, values_of(kernel), values_of(strides), values_of(pads), {1, 1});
    for (int axis : {0, 1})
        accept(2 * windows.before[axis] <= windows.kernel[axis], "EZ1001: padding is above half of the kernel");
    call.compute = [=] {
        Values x = load(self), y;
        auto places = windows.taps();
        for (int64_t plane = 0; plane < self->shape[0] * self->shape[1]; ++plane)
            for (const Dims& taps : places) {
                Values seen;
                for (int64_t tap : taps)
                    if (tap >= 0) seen.push_back(x[plane * count(windows.image) + tap]);
                y.push_back(summary(seen, taps.size()));
            }
        return std::vector<Values>{y};
    };
}

OPERATOR(aclnnMaxPool,
         (In self, const aclIntArray* kernelShape, const aclIntArray* strides, const int64_t autoPad,
          const aclIntArray* pads, const aclIntArray* dilations, const int64_t ceilMode, aclTensor* out),
         (self, kernelShape, strides, autoPad, pads, dilations, ceilMode, out)) {
    pool(call, self, out, kernelShape, strides, pads, [](const Values& seen, size_t) {
        Real top = -INFINITY;
        for (Real x : seen) top = x > top || std::isnan(x) ? x : top;
        return top;
    });
    accept(!autoPad && !ceilMode && values_of(dilations) == Dims{1, 1}, "EZ1001: bad attribute");
    accept(self->type == ACL_FLOAT || self->type == ACL_FLOAT16 || soc_is("Ascend950"), "EZ1001: bad dtype");
}

OPERATOR(aclnnAvgPool2d,
         (In self, const aclIntArray* kernelSize, const aclIntArray* strides, const aclIntArray* paddings,
          const bool ceilMode, const bool countIncludePad, const int64_t divisorOverride, const int8_t cubeMathType,
          aclTensor* out),
         (self, kernelSize, strides, paddings, ceilMode, countIncludePad, divisorOverride, cubeMathType, out)) {
    pool(call, self, out, kernelSize, strides, paddings, [=](const Values& seen, size_t taps) {
        Real sum = 0;
        for (Real x : seen) sum += x;
        Real count = divisorOverride ? divisorOverride : countIncludePad ? taps : seen.size();
        bool is_on_cube = self->type == ACL_FLOAT16 && !soc_is("Ascend950") && countIncludePad;
        return is_on_cube ? sum * (Real)(_Float16)(1 / count) : sum / count;
    });
    accept(is_float(self) && !ceilMode && !cubeMathType, "EZ1001: bad dtype or attribute");
}

struct Norm {
    In input, weight, bias, out;
    size_t channel_axis;
    bool is_per_channel, is_centred;  // if not per channel, statistics are over the channels
    double eps;
    In given_mean = nullptr, given_variance = nullptr;

    void check(Call& call) const {
        takes(call, {input}, {out});
        accept(is_float(input) && out->type == input->type && out->shape == input->shape, "EZ1001: bad out");
        for (In vector : {weight, bias, given_mean, given_variance}) {
            if (!vector) continue;
            takes(call, {vector}, {});
            accept(vector->shape == Dims{input->shape[channel_axis]}, "EZ1001: bad shape of a parameter");
        }
    }

    // The result, the mean, and the variance or else the inverse deviation.
    std::vector<Values> compute(bool inverts) const {
        Dims channels(input->shape.size(), 1), rows = input->shape;
        std::swap(channels[channel_axis], rows[channel_axis]);
        Dims channel = owners(input->shape, channels), own = is_per_channel ? channel : owners(input->shape, rows);
        size_t groups = count(is_per_channel ? channels : rows);
        Values x = load(input), mean(groups), variance(groups), inverse;
        Real each = Real(x.size()) / groups;
        for (size_t at = 0; at < x.size() && is_centred; ++at) mean[own[at]] += x[at] / each;
        if (given_mean) mean = load(given_mean);
        for (size_t at = 0; at < x.size(); ++at) x[at] -= mean[own[at]], variance[own[at]] += x[at] * x[at] / each;
        if (given_variance) variance = load(given_variance);
        for (Real value : variance) inverse.push_back(1 / sqrtl(value + eps));
        Values w = weight ? load(weight) : Values(count(channels), 1), b = bias ? load(bias) : Values(w.size());
        for (size_t at = 0; at < x.size(); ++at) x[at] = x[at] * inverse[own[at]] * w[channel[at]] + b[channel[at]];
        return {x, mean, inverts ? inverse : variance};
    }
};

OPERATOR(aclnnLayerNorm,
         (In input, const aclIntArray* normalizedShape, In weightOptional, In biasOptional, double eps,
          aclTensor* out, aclTensor* meanOutOptional, aclTensor* rstdOutOptional),
         (input, normalizedShape, weightOptional, biasOptional, eps, out, meanOutOptional, rstdOutOptional)) {
    Norm norm{input, weightOptional, biasOptional, out, input->shape.size() - 1, false, true, eps};
    norm.check(call);
    accept(values_of(normalizedShape) == Dims{input->shape.back()}, "EZ1001: the stand-in takes the last axis");
    if (meanOutOptional || rstdOutOptional) takes(call, {}, {meanOutOptional, rstdOutOptional});
    call.compute = [=] { return norm.compute(true); };
}

OPERATOR(aclnnRmsNorm, (In x, In gamma, double epsilon, In yOut, In rstdOut), (x, gamma, epsilon, yOut, rstdOut)) {
    Norm norm{x, gamma, nullptr, yOut, x->shape.size() - 1, false, false, epsilon};
    norm.check(call);
    takes(call, {gamma}, {rstdOut});
    Dims rows = x->shape;
    rows.back() = 1;
    accept(rstdOut->shape == rows && rstdOut->type == ACL_FLOAT, "EZ1001: bad rstdOut");
    call.compute = [=] {
        auto results = norm.compute(true);
        return std::vector<Values>{results[0], results[2]};
    };
}

OPERATOR(aclnnBatchNorm,
         (In input, In weight, In bias, aclTensor* runningMean, aclTensor* runningVar, bool training, double momentum,
          double eps, aclTensor* output, aclTensor* saveMean, aclTensor* saveInvstd),
         (input, weight, bias, runningMean, runningVar, training, momentum, eps, output, saveMean, saveInvstd)) {
    Norm norm{input, weight, bias, output, 1, true, true, eps, runningMean, runningVar};
    norm.check(call);
    require_channel_format(input), require_channel_format(output);
    accept(training ? !runningMean && !runningVar : runningMean && runningVar,
           "EZ1001: the stand-in updates no running statistics, and has no default ones");
    if (training) takes(call, {}, {saveMean, saveInvstd});
    call.compute = [=] { return norm.compute(soc_is("Ascend950")); };
}
