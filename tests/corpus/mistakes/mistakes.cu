// One mistake in each kernel, of the kinds that tests/cases lacks. All should copy A to B.
#include <cassert>

__global__ void scales_input_in_place(float* a, float* b) {
    b[threadIdx.x] = a[threadIdx.x];
    a[threadIdx.x] *= 2;
}

__global__ void asserts_too_much(float* a, float* b) {
    b[threadIdx.x] = a[threadIdx.x];
    assert(threadIdx.x < 60);
}

__global__ void traps(float* a, float* b) {
    b[threadIdx.x] = a[threadIdx.x];
    if (threadIdx.x == 5) __trap();
}

__global__ void counts_down_unsigned(float* a, float* b) {
    float value = 0;
    for (unsigned step = 4; step >= 0; --step) value = a[threadIdx.x];
    b[threadIdx.x] = value;
}

__device__ int lock;

__global__ void keeps_the_lock(float* a, float* b) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    b[threadIdx.x] = a[threadIdx.x];
}

__global__ void barrier_in_each_branch(float* a, float* b) {
    if (threadIdx.x < 32) {
        __syncthreads();
        b[threadIdx.x] = a[threadIdx.x];
    } else {
        b[threadIdx.x] = a[threadIdx.x];
        __syncthreads();
    }
}

__global__ void overruns_local_array(float* a, float* b) {
    float window[4];
    for (int at = 0; at <= 4 + threadIdx.x; ++at) window[at] = a[threadIdx.x];
    b[threadIdx.x] = window[0];
}

__global__ void overruns_shared_array(float* a, float* b) {
    __shared__ float tile[4][8];
    tile[threadIdx.x / 8][threadIdx.x % 8] = 1;
    b[threadIdx.x] = a[threadIdx.x];
}

__global__ void adds_to_unset_shared(float* a, float* b) {
    __shared__ float sums[64];
    sums[threadIdx.x] += a[threadIdx.x];
    b[threadIdx.x] = sums[threadIdx.x];
}

__global__ void adds_to_unset_variable(float* a, float* b) {
    float sum;
    for (int at = threadIdx.x; at <= threadIdx.x; ++at) sum += a[at];
    b[threadIdx.x] = sum;
}

__global__ void trusts_the_warp(float* a, float* b) {
    __shared__ volatile float swapped[64];
    swapped[threadIdx.x ^ 1] = a[threadIdx.x ^ 1];
    b[threadIdx.x] = swapped[threadIdx.x];
}

__global__ void stores_float2_at_odd_cell(float* a, float* b) {
    const int at = 2 * threadIdx.x + 1;
    if (at < 63) *(float2*)(b + at) = make_float2(a[at], a[at + 1]);
    if (at == 63) b[0] = a[0], b[63] = a[63];
}

__global__ void follows_null_pointer(float* a, float* b) {
    const float* bias = threadIdx.x < 64 ? nullptr : a;
    b[threadIdx.x] = a[threadIdx.x] + bias[threadIdx.x];
}
