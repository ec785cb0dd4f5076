// The CUDA runtime's streams and events. Work is done at once, so these only tell gridlens what a
// real device would have kept in order.
#include <ctime>
#include <string_view>

#include "errors.hpp"

struct CUevent_st {
    bool timed;
    double recorded_milliseconds = -1;
};

extern "C" char __data_start, _end; // from the linker: the variables that a program can change

namespace {

std::size_t static_data_hash() {
    return std::hash<std::string_view>{}(
        {&__data_start, static_cast<std::size_t>(&_end - &__data_start)});
}

/// The host may wait for a callback by means of its own, which are not seen. So the callback counts
/// as a wait for its stream, unless it had no way to tell anybody.
template <typename Callback>
cudaError_t call_back(const char* name, cudaStream_t stream, const void* data, Callback callback) {
    const Answer answer = exchange(name, queued_in(stream, call_for(Service::enter_callback)));
    const std::size_t before = data == nullptr ? static_data_hash() : 0;
    callback(static_cast<cudaError_t>(answer.status));
    const bool may_have_told = data != nullptr || static_data_hash() != before;
    ask(name, Service::leave_callback);
    return may_have_told ? cudaStreamSynchronize(stream) : noted(answer);
}

} // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    using gridlens::host::non_blocking_stream;
    if ((flags & ~cudaStreamNonBlocking) != 0) return noted(cudaErrorInvalidValue);
    if (const cudaError_t error = device_error(__func__)) return error;
    static std::uint64_t last = 0;
    const std::uint64_t number =
        __atomic_add_fetch(&last, 2 * non_blocking_stream, __ATOMIC_RELAXED);
    const std::uint64_t kind = (flags & cudaStreamNonBlocking) != 0 ? non_blocking_stream : 0;
    return give(stream, pointer_to<CUstream_st>(number | kind));
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = -5;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return noted(exchange(__func__, queued_in(stream, call_for(Service::await_stream))));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return noted(exchange(__func__, queued_in(stream, call_for(Service::query_stream))));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return stream == nullptr ? noted(cudaErrorInvalidResourceHandle) : device_error(__func__);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    const Call call = call_for(Service::stream_await_event, event);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return call_back(__func__, stream, data, [&](cudaError_t error) {
        if (error == cudaSuccess) function(data);
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned) {
    return call_back(__func__, stream, data,
                     [&](cudaError_t error) { function(stream, error, data); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    constexpr unsigned known =
        cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    if ((flags & ~known) != 0) return noted(cudaErrorInvalidValue);
    if (const cudaError_t error = device_error(__func__)) return error;
    return give(event, new CUevent_st{(flags & cudaEventDisableTiming) == 0});
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->recorded_milliseconds =
        static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
    return noted(exchange(__func__, queued_in(stream, call_for(Service::record_event, event))));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
    return noted(ask(__func__, Service::await_event, event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    if (event == nullptr) return noted(cudaErrorInvalidResourceHandle);
    return noted(ask(__func__, Service::query_event, event));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    const auto usable = [](cudaEvent_t event) {
        return event != nullptr && event->timed && event->recorded_milliseconds >= 0;
    };
    if (!usable(start) || !usable(end)) return noted(cudaErrorInvalidResourceHandle);
    for (cudaEvent_t event : {start, end})
        if (const cudaError_t error = noted(ask(__func__, Service::time_event, event)))
            return error;
    return give(milliseconds,
                static_cast<float>(end->recorded_milliseconds - start->recorded_milliseconds));
}
