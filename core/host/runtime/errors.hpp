// The last error of each thread, which every call of the CUDA runtime keeps.
#pragma once

#include <cuda_runtime_api.h>

#include "link.hpp"

namespace gridlens::host {

/// Returns `error`, and keeps it for cudaGetLastError() if it is a failure.
cudaError_t noted(cudaError_t error);

inline cudaError_t noted(const Answer& answer) {
    return noted(static_cast<cudaError_t>(answer.status));
}

/// For a call that needs nothing of gridlens, but fails like all others after a kernel's fault.
inline cudaError_t device_error(const char* name) {
    return noted(ask(name, Service::check_device));
}

template <typename T>
cudaError_t give(T* result, T value) {
    if (result == nullptr) return noted(cudaErrorInvalidValue);
    *result = value;
    return cudaSuccess;
}

} // namespace gridlens::host

using gridlens::host::Answer;
using gridlens::host::ask;
using gridlens::host::Call;
using gridlens::host::call_for;
using gridlens::host::device_error;
using gridlens::host::exchange;
using gridlens::host::give;
using gridlens::host::noted;
using gridlens::host::pointer_to;
using gridlens::host::queued_in;
using gridlens::host::Residence;
using gridlens::host::Service;
