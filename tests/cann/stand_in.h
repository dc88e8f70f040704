// A stand-in for CANN, to test opval's binding without a card. It says nothing of Ascend's numerics.
//
// STAND_IN_SOC      the SoC's name (Ascend910B4)
// STAND_IN_DEVICES  how many cards there are (1)
// STAND_IN_FAULT    how to misbehave, as KIND:FUNCTION
// STAND_IN_LEDGER   a file that gets a line for each breach of the protocol, and one at aclFinalize
#pragma once
#include <cmath>
#include <functional>
#include <vector>

#include "types.h"

using Real = long double;  // holds every 64-bit integer
using Dims = std::vector<int64_t>;
using Values = std::vector<Real>;
using In = const aclTensor*;

struct aclTensor {
    Dims shape, strides;
    aclDataType type;
    aclFormat format;
    char* address;  // on the device: reading it from the host crashes
    int64_t span;
};
struct aclTensorList { std::vector<In> tensors; };
struct aclScalar { Real value; };
struct aclIntArray { Dims values; };

struct Error { int status; const char* message; };
struct Stream { bool saturates, detects; std::vector<std::function<void()>> queue; };
enum Kind { TENSOR, LIST, SCALAR, ARRAY, EXECUTOR, STREAM };

// What an allocation really has, and kernels may write.
inline size_t padded(size_t size) { return (size + 31) / 32 * 32 + 32; }

// runtime.cpp
int guarded(const char* function, const std::function<void()>& body);
void protocol(bool holds, const char* rule);
bool misbehaves(const char* kind, const char* function);
bool soc_is(const char* prefix);
void track(const void* object, Kind kind);
void require_live(const void* object, Kind kind);
void forget(const void* object, Kind kind);
char* find_on_host(const void* address, size_t size);
char* on_host(const void* address, size_t size);
Stream& stream_of(aclrtStream stream);
void note_overflow();

// objects.cpp
struct Call {
    const char* name;
    std::vector<In> inputs, outputs;
    std::function<std::vector<Values>()> compute;  // each output, row-major
};
int first_phase(const char* name, uint64_t* size, aclOpExecutor** executor,
                const std::function<void(Call&)>& describe);
int second_phase(const char* name, void* workspace, uint64_t size, aclOpExecutor* executor,
                 aclrtStream stream);
void accept(bool holds, const char* otherwise);
void takes(Call& call, std::vector<In> inputs, std::vector<In> outputs);
Real value_of(const aclScalar* scalar);
Dims values_of(const aclIntArray* array);
int64_t count(const Dims& shape);
Dims index_of(int64_t position, const Dims& shape);
int64_t position_of(const Dims& index, const Dims& shape);  // axes of size 1 broadcast
Dims broadcast(const Dims& a, const Dims& b);
Values load(In tensor, const Dims& shape);
inline Values load(In tensor) { return load(tensor, tensor->shape); }
bool is_contiguous(In tensor);
bool is_float(In tensor);  // f32, f16 or bf16
void map(Call& call, In self, In out, std::function<Real(Real)> function);

// Defines both phases. The block that follows checks the arguments, and fills in `call`.
#define BARE(...) __VA_ARGS__
#define OPERATOR(name, parameters, arguments)                                                     \
    static void describe##name(Call& call, BARE parameters);                                      \
    extern "C" aclnnStatus name##GetWorkspaceSize(BARE parameters, uint64_t* workspaceSize,       \
                                                  aclOpExecutor** executor) {                     \
        return first_phase(#name, workspaceSize, executor,                                        \
                           [&](Call& call) { describe##name(call, BARE arguments); });            \
    }                                                                                             \
    extern "C" aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, \
                                aclrtStream stream) {                                             \
        return second_phase(#name, workspace, workspaceSize, executor, stream);                   \
    }                                                                                             \
    static void describe##name(Call& call, BARE parameters)

#define UNARY(name, formula)                                 \
    OPERATOR(name, (In self, aclTensor* out), (self, out)) { \
        map(call, self, out, [](Real x) { return formula; });  \
    }
