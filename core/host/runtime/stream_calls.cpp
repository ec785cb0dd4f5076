// The CUDA runtime's streams and events. Work is done at once, so these only tell gridlens what a
// real device would have kept in order.
#include <ctime>

#include "errors.hpp"

struct CUevent_st {
    bool timed;
    double recorded_milliseconds = -1;
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    using gridlens::host::non_blocking_stream;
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

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    const Call call = call_for(Service::stream_await_event, event);
    return noted(exchange(__func__, queued_in(stream, call)));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    if (error == cudaSuccess) function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned) {
    function(stream, cudaStreamSynchronize(stream), data);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return give(event, new CUevent_st{(flags & cudaEventDisableTiming) == 0});
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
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
    return noted(ask(__func__, Service::await_event, event));
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    const auto usable = [](cudaEvent_t event) {
        return event != nullptr && event->timed && event->recorded_milliseconds >= 0;
    };
    if (!usable(start) || !usable(end)) return noted(cudaErrorInvalidResourceHandle);
    return give(milliseconds,
                static_cast<float>(end->recorded_milliseconds - start->recorded_milliseconds));
}
