// Kernels whose threads hand data to each other, wrongly.
#include <cuda/atomic>
#include <cuda_pipeline.h>

// Each block takes its own lock, which protects nothing.
__global__ void locks_its_own_lock(const float* x, float* s, int* lock) {
    while (atomicCAS(&lock[blockIdx.x], 0, 1)) {
    }
    __threadfence();
    s[0] += x[blockIdx.x];
    __threadfence();
    atomicExch(&lock[blockIdx.x], 0);
}

// The lock's fences reach only as far as the block.
__global__ void fences_only_the_block(const float* x, float* s, int* lock) {
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence_block();
    s[0] += x[blockIdx.x];
    __threadfence_block();
    atomicExch(lock, 0);
}

// The lock is acquired, but given back with a relaxed store.
__global__ void unlocks_relaxed(const float* x, float* s, int* lock) {
    cuda::atomic_ref<int, cuda::thread_scope_device> held(*lock);
    while (held.exchange(1, cuda::memory_order_acquire)) {
    }
    s[0] += x[blockIdx.x];
    held.store(0, cuda::memory_order_relaxed);
}

// An atomic of block scope is used across blocks.
__global__ void block_atomic_across_blocks(const float* x, float* s) {
    atomicAdd_block(s, x[blockIdx.x * blockDim.x + threadIdx.x]);
}

// The last block sums the parts, and no fence comes before the count.
__global__ void last_block_without_fence(const float* x, float* parts, int* count, float* s) {
    parts[blockIdx.x] = x[blockIdx.x];
    if (atomicAdd(count, 1) != gridDim.x - 1) return;
    float sum = 0;
    for (int i = 0; i < gridDim.x; ++i) sum += parts[i];
    s[0] = sum;
}

// The part is stored after the fence that should publish it.
__global__ void fences_too_early(const float* x, float* parts, int* count, float* s) {
    __threadfence();
    parts[blockIdx.x] = x[blockIdx.x];
    if (atomicAdd(count, 1) != gridDim.x - 1) return;
    __threadfence();
    float sum = 0;
    for (int i = 0; i < gridDim.x; ++i) sum += parts[i];
    s[0] = sum;
}

// A plain += on one cell, between atomics that have nothing to do with it.
__global__ void adds_between_tickets(const float* x, float* s, int* tickets) {
    atomicAdd(&tickets[0], 1);
    s[0] += x[blockIdx.x];
    atomicAdd(&tickets[1], 1);
}

// Half the warp meets before the store, but the other half reads the cell too.
__global__ void forgets_a_reader(const float* x, float* y) {
    __shared__ float cell;
    const int t = threadIdx.x;
    if (t == 0) cell = x[0];
    __syncthreads();
    y[t] = cell;
    if (t >= 16) return;
    __syncwarp(0xffff);
    if (t == 0) cell = 0;
}

// An asynchronous copy is read after a barrier, but with no wait.
__global__ void never_awaits_the_copy(const float* x, float* y) {
    __shared__ float slot[64];
    __pipeline_memcpy_async(&slot[threadIdx.x], &x[threadIdx.x], sizeof(float));
    __pipeline_commit();
    __syncthreads();
    y[threadIdx.x] = slot[threadIdx.x];
}

// The wait leaves in flight the very stage that is read.
__global__ void awaits_one_copy_too_few(const float* x, float* y) {
    __shared__ float slot[64];
    for (int i = threadIdx.x; i < 64; i += 32) {
        __pipeline_memcpy_async(&slot[i], &x[i], sizeof(float));
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    for (int i = threadIdx.x; i < 64; i += 32) y[i] = slot[i];
}

// Each thread waits for its own copy, and reads another's with no barrier after the wait.
__global__ void awaits_only_its_own_copy(const float* x, float* y) {
    __shared__ float slot[64];
    const int t = threadIdx.x;
    __pipeline_memcpy_async(&slot[t], &x[t], sizeof(float));
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    y[63 - t] = slot[63 - t];
}
