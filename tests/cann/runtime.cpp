// libacl_rt: devices, memory, streams and the overflow status.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "stand_in.h"

namespace {
bool is_initialised, is_lost, has_overflowed;
int device = -1;
long launches;
aclrtFloatOverflowMode device_mode = ACL_RT_OVERFLOW_MODE_INFNAN;
char message[512], last_message[512];
std::map<const void*, Kind> objects;
std::map<uintptr_t, std::vector<char>> memory;
uintptr_t next_address = 0x1240c0000000;

const char* setting(const char* name, const char* usual) { return getenv(name) ? getenv(name) : usual; }
int device_count() { return atoi(setting("STAND_IN_DEVICES", "1")); }
bool only_saturates() { return soc_is("Ascend310") || soc_is("Ascend910A"); }

template <class... Arguments> void record(const char* format, Arguments... arguments) {
    if (FILE* ledger = fopen(setting("STAND_IN_LEDGER", "/dev/null"), "a")) {
        fprintf(ledger, format, arguments...);
        fclose(ledger);
    }
}

void require_device() {
    protocol(device >= 0, "no device is set");
    if (is_lost) throw Error{ACL_ERROR_RT_AICORE_EXCEPTION, "EE9999: an earlier task failed"};
}

void require_idle(const char* rule) {
    for (auto [object, kind] : objects)
        protocol(kind != STREAM || static_cast<const Stream*>(object)->queue.empty(), rule);
}
}  // namespace

int guarded(const char* function, const std::function<void()>& body) {
    try {
        if (misbehaves("fail", function))
            throw Error{ACL_ERROR_RT_MEMORY_ALLOCATION, "EL0004: told to fail"};
        body();
        return 0;
    } catch (const Error& error) {
        snprintf(message, sizeof message, "[PID: 7] 2026-01-02-03:04:05.678.901 %s\n", error.message);
        return error.status;
    }
}

void protocol(bool holds, const char* rule) {
    if (holds) return;
    record("breach: %s\n", rule);
    throw Error{ACL_ERROR_RT_PARAM_INVALID, rule};
}

bool misbehaves(const char* kind, const char* function) {
    const char* fault = setting("STAND_IN_FAULT", "");
    size_t length = strlen(kind);
    return !strncmp(fault, kind, length) && fault[length] == ':' && !strcmp(fault + length + 1, function);
}

bool soc_is(const char* prefix) {
    return !strncmp(setting("STAND_IN_SOC", "Ascend910B4"), prefix, strlen(prefix));
}

void track(const void* object, Kind kind) { objects[object] = kind; }

void require_live(const void* object, Kind kind) {
    protocol(objects.count(object) && objects[object] == kind, "an object is dead, or of another kind");
}

void forget(const void* object, Kind kind) {
    require_live(object, kind);
    objects.erase(object);
}

char* find_on_host(const void* address, size_t size) {
    auto at = reinterpret_cast<uintptr_t>(address);
    auto block = memory.upper_bound(at);
    if (block == memory.begin()) return nullptr;
    --block;
    if (at - block->first + size > block->second.size()) return nullptr;
    return block->second.data() + (at - block->first);
}

char* on_host(const void* address, size_t size) {
    char* bytes = find_on_host(address, size);
    protocol(bytes, "a range is not inside an allocation on the device");
    return bytes;
}

Stream& stream_of(aclrtStream stream) {
    require_device();
    require_live(stream, STREAM);
    return *static_cast<Stream*>(stream);
}

void note_overflow() { has_overflowed = !misbehaves("ignore", "aclrtGetOverflowStatus"); }

extern "C" {
aclError aclInit(const char*) {
    if (is_initialised) return ACL_ERROR_REPEAT_INITIALIZE;
    return guarded(__func__, [] { is_initialised = true; });
}

aclError aclFinalize() {
    return guarded(__func__, [] {
        protocol(is_initialised, "aclInit was not called");
        is_initialised = false;
        if (is_lost) return record("%s\n", "lost");
        protocol(device < 0, "the device was not reset");
        record("tasks=%ld leaks=%zu\n", launches, objects.size() + memory.size());
    });
}

const char* aclGetRecentErrMsg() {
    strcpy(last_message, message);
    message[0] = 0;
    return last_message[0] ? last_message : nullptr;
}

const char* aclrtGetSocName() {
    static char name[64];
    snprintf(name, sizeof name, "%s stand-in, no hardware", setting("STAND_IN_SOC", "Ascend910B4"));
    return name;
}

aclError aclsysGetVersionStr(char* pkgName, char* versionStr) {
    return guarded(__func__, [&] {
        protocol(!strcmp(pkgName, "runtime"), "there is no such package");
        strncpy(versionStr, "stand-in", ACL_PKG_VERSION_MAX_SIZE);
    });
}

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
    *majorVersion = 0, *minorVersion = 1, *patchVersion = 2;
    return 0;
}

aclError aclrtGetDeviceCount(uint32_t* count) {
    return guarded(__func__, [&] {
        if (!device_count()) throw Error{ACL_ERROR_RT_NO_DEVICE, "EL0002: no card answers"};
        *count = device_count();
    });
}

aclError aclrtSetDevice(int32_t deviceId) {
    return guarded(__func__, [&] {
        protocol(is_initialised, "aclInit was not called");
        protocol(0 <= deviceId && deviceId < device_count(), "there is no such device");
        device = deviceId;
        if (only_saturates()) device_mode = ACL_RT_OVERFLOW_MODE_SATURATION;
        record("device=%d\n", device);
    });
}

aclError aclrtResetDevice(int32_t deviceId) {
    return guarded(__func__, [&] {
        require_device();
        protocol(deviceId == device, "another device is reset");
        device = -1;
    });
}

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
    return guarded(__func__, [&] {
        require_device();
        protocol(size && policy == ACL_MEM_MALLOC_HUGE_FIRST, "bad size or policy");
        memory[next_address].assign(padded(size), 0x5c);
        *devPtr = reinterpret_cast<void*>(next_address);
        next_address += (padded(size) / 64 + 2) * 64;
    });
}

aclError aclrtFree(void* devPtr) {
    return guarded(__func__, [&] {
        require_device();
        require_idle("memory is freed before the stream is synchronised");
        protocol(memory.erase(reinterpret_cast<uintptr_t>(devPtr)), "this was not allocated");
    });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
    return guarded(__func__, [&] {
        require_device();
        protocol(count <= destMax, "the copy is larger than its target");
        if (kind == ACL_MEMCPY_HOST_TO_DEVICE) return void(memcpy(on_host(dst, destMax), src, count));
        protocol(kind == ACL_MEMCPY_DEVICE_TO_HOST, "bad kind of copy");
        require_idle("memory is read before the stream is synchronised");
        memcpy(dst, on_host(src, count), count - misbehaves("short", "aclrtMemcpy"));
    });
}

aclError aclrtCreateStream(aclrtStream* stream) {
    return guarded(__func__, [&] {
        require_device();
        track(*stream = new Stream{device_mode == ACL_RT_OVERFLOW_MODE_SATURATION, false, {}}, STREAM);
    });
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return guarded(__func__, [&] {
        protocol(stream_of(stream).queue.empty(), "a stream is destroyed with work in it");
        forget(stream, STREAM);
        delete static_cast<Stream*>(stream);
    });
}

// Nothing runs before this.
aclError aclrtSynchronizeStream(aclrtStream stream) {
    return guarded(__func__, [&] {
        std::vector<std::function<void()>> tasks;
        tasks.swap(stream_of(stream).queue);
        is_lost = true;  // unless every task ends well
        for (auto& task : tasks) task(), ++launches;
        is_lost = false;
    });
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
    return guarded(__func__, [&] {
        require_device();
        if (mode == ACL_RT_OVERFLOW_MODE_SATURATION ? soc_is("Ascend950") : only_saturates())
            throw Error{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "EE1001: the SoC lacks this mode"};
        if (!misbehaves("ignore", "aclrtSetDeviceSatMode")) device_mode = mode;
    });
}

aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag) {
    return guarded(__func__, [&] { stream_of(stream).detects = flag; });
}

aclError aclrtResetOverflowStatus(aclrtStream stream) {
    return guarded(__func__, [&] {
        protocol(stream_of(stream).detects, "the overflow switch is off");
        if (misbehaves("ignore", "aclrtResetOverflowStatus")) return;
        stream_of(stream).queue.push_back([] { has_overflowed = false; });
    });
}

aclError aclrtGetOverflowStatus(void* outputAddr, size_t outputSize, aclrtStream stream) {
    return guarded(__func__, [&] {
        protocol(stream_of(stream).detects, "the overflow switch is off");
        protocol(outputSize == 64, "the overflow status has 64 bytes");
        stream_of(stream).queue.push_back([=] {
            uint32_t status[16] = {has_overflowed, 0xffffffff};
            memcpy(on_host(outputAddr, sizeof status), status, sizeof status);
        });
    });
}
}
