// Backends, devices, memory and events.
#include <af/backend.h>
#include <af/device.h>
#include <af/event.h>

#include "cpp/call.hpp"
#include "cpp/host_types.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

dim_t bytesFor(size_t elements, dtype type) {
    dim_t bytes = 0;
    if (__builtin_mul_overflow(elements, getSizeOf(type), &bytes)) {
        fail(AF_ERR_NO_MEM, "cannot allocate " + std::to_string(elements) +
                                " elements: the size in bytes overflows");
    }
    return bytes;
}

}  // namespace

void setBackend(Backend backend) { call(af_set_backend, backend); }
Backend getActiveBackend() { return ask(af_get_active_backend); }
unsigned getBackendCount() { return ask(af_get_backend_count); }
int getAvailableBackends() { return ask(af_get_available_backends); }
Backend getBackendId(const array& in) { return ask(af_get_backend_id, in); }
int getDeviceId(const array& in) { return ask(af_get_device_id, in); }

int getDeviceCount() { return ask(af_get_device_count); }
int getDevice() { return ask(af_get_device); }
void setDevice(int device) { call(af_set_device, device); }
bool isDoubleAvailable(int device) { return ask(af_get_dbl_support, device); }
bool isHalfAvailable(int device) { return ask(af_get_half_support, device); }
void sync(int device) { call(af_sync, device); }

void info() { call(af_info); }
const char* infoString(bool verbose) { return ask(af_info_string, verbose); }

void deviceInfo(char* name, char* platform, char* toolkit, char* compute) {
    call(af_device_info, name, platform, toolkit, compute);
}

void* allocV2(size_t bytes) { return ask(af_alloc_device_v2, bytesFor(bytes, u8)); }
void* alloc(size_t elements, dtype type) { return ask(af_alloc_device, bytesFor(elements, type)); }
void* pinned(size_t elements, dtype type) { return ask(af_alloc_pinned, bytesFor(elements, type)); }
void* allocHost(size_t elements, dtype type) {
    return ask(af_alloc_host, bytesFor(elements, type));
}

void freeV2(const void* ptr) { call(af_free_device_v2, const_cast<void*>(ptr)); }
void free(const void* ptr) { call(af_free_device, const_cast<void*>(ptr)); }
void freePinned(const void* ptr) { call(af_free_pinned, const_cast<void*>(ptr)); }
void freeHost(const void* ptr) { call(af_free_host, const_cast<void*>(ptr)); }

template <typename T>
T* alloc(size_t elements) {
    return static_cast<T*>(alloc(elements, elementType<T>()));
}

template <typename T>
T* pinned(size_t elements) {
    return static_cast<T*>(pinned(elements, elementType<T>()));
}

template <typename T>
T* allocHost(size_t elements) {
    return static_cast<T*>(allocHost(elements, elementType<T>()));
}

#define INSTANTIATE(T)                \
    template AFAPI T* alloc(size_t);  \
    template AFAPI T* pinned(size_t); \
    template AFAPI T* allocHost(size_t);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

void deviceMemInfo(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                   size_t* lock_buffers) {
    call(af_device_mem_info, alloc_bytes, alloc_buffers, lock_bytes, lock_buffers);
}

void printMemInfo(const char* msg, int device) { call(af_print_mem_info, msg, device); }
void deviceGC() { call(af_device_gc); }
void setMemStepSize(size_t bytes) { call(af_set_mem_step_size, bytes); }
size_t getMemStepSize() { return ask(af_get_mem_step_size); }

event::event() : handle_(ask(af_create_event)) {}

event::event(af_event handle) : handle_(handle) {}

event::event(event&& other) : handle_(std::exchange(other.handle_, nullptr)) {}

event& event::operator=(event&& other) {
    event taken(std::move(other));
    std::swap(handle_, taken.handle_);
    return *this;
}

event::~event() {
    if (handle_ != nullptr) {
        af_delete_event(handle_);
    }
}

void event::mark() { call(af_mark_event, handle_); }
void event::enqueue() { call(af_enqueue_wait_event, handle_); }
void event::block() const { call(af_block_event, handle_); }
af_event event::get() const { return handle_; }

}  // namespace af
