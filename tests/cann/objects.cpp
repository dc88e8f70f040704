// libnnopbase: tensors, scalars, arrays and executors.
#include <cstdlib>

#include "formats.h"

struct aclOpExecutor { Call call; uint64_t workspace; };

namespace {
template <class Object> Object* created(const char* function, Kind kind, std::function<Object()> make) {
    Object* object = nullptr;
    guarded(function, [&] { track(object = new Object(make()), kind); });
    return object;
}

template <class Object> int destroyed(const Object* object, Kind kind) {
    return guarded("", [&] { forget(object, kind), delete object; });
}

char* bytes_of(In tensor) { return on_host(tensor->address, tensor->span * element(tensor->type).bytes); }

int64_t offset_of(const Dims& index, In tensor) {
    int64_t offset = 0;
    for (size_t axis = 0; axis < index.size(); ++axis)
        offset += (tensor->shape[axis] == 1 ? 0 : index[axis]) * tensor->strides[axis];
    return offset * element(tensor->type).bytes;
}

// As on a card, it raises no error.
void stray_write(char* address) {
    if (char* byte = find_on_host(address, 1)) *byte ^= 1;
}

void run(const Call& call, const Stream& stream, char* workspace, uint64_t size) {
    auto told = [&](const char* kind) { return misbehaves(kind, call.name); };
    if (told("exception")) throw Error{ACL_ERROR_RT_AICORE_EXCEPTION, "EZ9999: the aicore stopped"};
    if (told("crash")) abort();
    for (auto& tensors : {call.inputs, call.outputs})
        for (In tensor : tensors) require_live(tensor, TENSOR);
    std::vector<Values> results = call.compute();
    for (size_t number = 0; number < call.outputs.size(); ++number) {
        In out = call.outputs[number];
        Values& values = results.at(number);
        if (told("wrong")) values.back() = values.back() == 0;
        char* bytes = bytes_of(out);
        for (int64_t at = 0; at < count(out->shape) - told("unwritten"); ++at) {
            char* target = bytes + offset_of(index_of(at, out->shape), out);
            if (encode(values.at(at), target, out->type, stream.saturates) && stream.detects) note_overflow();
        }
    }
    if (size) memset(on_host(workspace, padded(size)), 0x11, padded(size));
    In out = call.outputs[0];
    size_t bytes = out->span * element(out->type).bytes;
    memset(on_host(out->address, padded(bytes)) + bytes, 0x22, padded(bytes) - bytes);
    if (told("overrun")) stray_write(out->address + padded(bytes));
    if (told("overrun_workspace")) stray_write(workspace + padded(size));
    if (told("modify_input")) stray_write(call.inputs[0]->address);
}
}  // namespace

void accept(bool holds, const char* otherwise) {
    if (!holds) throw Error{ACLNN_ERR_PARAM_INVALID, otherwise};
}

void takes(Call& call, std::vector<In> inputs, std::vector<In> outputs) {
    for (auto& tensors : {inputs, outputs})
        for (In tensor : tensors) {
            require_live(tensor, TENSOR);
            bytes_of(tensor);
            accept(tensor->shape.size() <= 8, "EZ1001: more than 8 dims");
            bool is_byte_float = tensor->type >= ACL_HIFLOAT8;
            accept(!is_byte_float || soc_is("Ascend950"), "EZ1001: dtype not in the support list");
        }
    call.inputs.insert(call.inputs.end(), inputs.begin(), inputs.end());
    call.outputs.insert(call.outputs.end(), outputs.begin(), outputs.end());
}

int first_phase(const char* name, uint64_t* size, aclOpExecutor** executor,
                const std::function<void(Call&)>& describe) {
    return guarded("", [&] {
        accept(!misbehaves("refuse", name), "EZ1001: told to refuse");
        if (misbehaves("no_package", name))
            throw Error{ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND, "EZ9999: no kernel package"};
        Call call{name, {}, {}, {}};
        describe(call);
        *size = call.inputs.size() > 1 ? 512 + 4 * count(call.outputs[0]->shape) : 0;
        track(*executor = new aclOpExecutor{call, *size}, EXECUTOR);
    });
}

int second_phase(const char* name, void* workspace, uint64_t size, aclOpExecutor* executor,
                 aclrtStream stream) {
    return guarded("", [&] {
        require_live(executor, EXECUTOR);
        auto [call, needed] = *executor;
        destroyed(executor, EXECUTOR);
        protocol(!strcmp(call.name, name), "the executor is another operator's");
        protocol(size == needed, "the workspace has another size than was asked for");
        protocol(reinterpret_cast<uintptr_t>(workspace) % 64 == 0, "the workspace is not aligned");
        if (size) on_host(workspace, size);
        if (misbehaves("no_kernel", name))
            throw Error{ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "EZ9999: no kernel fits"};
        if (misbehaves("inner_null", name)) throw Error{ACLNN_ERR_INNER_NULLPTR, "EZ9999: not this one"};
        Stream& target = stream_of(stream);
        target.queue.push_back([call = call, &target, workspace, size] {
            run(call, target, static_cast<char*>(workspace), size);
        });
    });
}

Real value_of(const aclScalar* scalar) { return require_live(scalar, SCALAR), scalar->value; }
Dims values_of(const aclIntArray* array) { return require_live(array, ARRAY), array->values; }

int64_t count(const Dims& shape) {
    int64_t product = 1;
    for (int64_t size : shape) product *= size;
    return product;
}

Dims index_of(int64_t position, const Dims& shape) {
    Dims index(shape.size());
    for (size_t axis = shape.size(); axis--; position /= shape[axis]) index[axis] = position % shape[axis];
    return index;
}

int64_t position_of(const Dims& index, const Dims& shape) {
    int64_t position = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        position = position * shape[axis] + (shape[axis] == 1 ? 0 : index[axis]);
    return position;
}

Dims broadcast(const Dims& a, const Dims& b) {
    accept(a.size() == b.size(), "EZ1001: the stand-in broadcasts only equal ranks");
    Dims joint;
    for (size_t axis = 0; axis < a.size(); ++axis) {
        accept(a[axis] == b[axis] || a[axis] == 1 || b[axis] == 1, "EZ1001: shapes do not broadcast");
        joint.push_back(a[axis] == 1 ? b[axis] : a[axis]);
    }
    return joint;
}

Values load(In tensor, const Dims& shape) {
    Values values(count(shape));
    const char* bytes = bytes_of(tensor);
    for (size_t at = 0; at < values.size(); ++at)
        values[at] = decode(bytes + offset_of(index_of(at, shape), tensor), tensor->type);
    return values;
}

bool is_contiguous(In tensor) {
    for (int64_t axis = tensor->shape.size(), step = 1; axis--; step *= tensor->shape[axis])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != step) return !count(tensor->shape);
    return true;
}

bool is_float(In tensor) {
    return tensor->type == ACL_FLOAT || tensor->type == ACL_FLOAT16 || tensor->type == ACL_BF16;
}

void map(Call& call, In self, In out, std::function<Real(Real)> function) {
    takes(call, {self}, {out});
    accept(self->shape == out->shape, "EZ1001: self and out differ in shape");
    call.compute = [=] {
        Values values = load(self);
        for (Real& value : values) value = function(value);
        return std::vector<Values>{values};
    };
}

extern "C" {
aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
    return created<aclTensor>(__func__, TENSOR, [&] {
        Dims shape(viewDims, viewDims + viewDimsNum), strides(stride, stride + viewDimsNum);
        int64_t span = count(Dims(storageDims, storageDims + storageDimsNum)) - offset, last = 0;
        for (size_t axis = 0; axis < viewDimsNum; ++axis) last += (shape[axis] - 1) * strides[axis];
        protocol(!count(shape) || last < span, "a view leaves its storage");
        protocol(reinterpret_cast<uintptr_t>(tensorData) % 32 == 0, "a tensor is not aligned");
        char* address = static_cast<char*>(tensorData) + offset * element(dataType).bytes;
        return aclTensor{shape, strides, dataType, format, address, span};
    });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
    return created<aclScalar>(__func__, SCALAR, [&] { return aclScalar{decode((char*)value, dataType)}; });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
    return created<aclIntArray>(__func__, ARRAY, [&] { return aclIntArray{Dims(value, value + size)}; });
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
    return created<aclTensorList>(__func__, LIST, [&] { return aclTensorList{{value, value + size}}; });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroyed(tensor, TENSOR); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroyed(scalar, SCALAR); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroyed(array, ARRAY); }

aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
    return guarded(__func__, [&] {
        require_live(array, LIST);
        for (In tensor : array->tensors) aclDestroyTensor(tensor);
        destroyed(array, LIST);
    });
}
}
