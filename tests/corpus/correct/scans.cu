// Scans, and sums that are long or staged.
#include <cuda_pipeline.h>

// The reference of the scans.
__global__ void serial_scan(const float* x, float* y, int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) y[i] = sum += x[i];
}

// Blelloch's sweeps up and down, over a length that is no power of two.
__global__ void blelloch_scan(const float* x, float* y, int n) {
    __shared__ float tree[128];
    const int t = threadIdx.x;
    for (int i = t; i < 128; i += 64) tree[i] = i < n ? x[i] : 0;
    for (int d = 1; d < 128; d *= 2) {
        __syncthreads();
        const int right = (t + 1) * 2 * d - 1;
        if (right < 128) tree[right] += tree[right - d];
    }
    if (t == 0) tree[127] = 0;
    for (int d = 64; d >= 1; d /= 2) {
        __syncthreads();
        const int right = (t + 1) * 2 * d - 1;
        if (right >= 128) continue;
        const float left = tree[right - d];
        tree[right - d] = tree[right];
        tree[right] += left;
    }
    __syncthreads();
    for (int i = t; i < n; i += 64) y[i] = tree[i] + x[i];
}

__device__ float warp_scan(float v) {
    for (int d = 1; d < 32; d *= 2) {
        const float left = __shfl_up_sync(~0u, v, d);
        if (threadIdx.x % 32 >= d) v += left;
    }
    return v;
}

// Warps scan, then the first scans all 32 totals, of which the unset ones reach nothing.
__global__ void two_level_scan(const float* x, float* y, int n) {
    __shared__ float totals[32];
    const int t = threadIdx.x, warp = t / 32;
    const float v = warp_scan(t < n ? x[t] : 0);
    if (t % 32 == 31) totals[warp] = v;
    __syncthreads();
    if (warp == 0) totals[t] = warp_scan(totals[t]);
    __syncthreads();
    if (t < n) y[t] = warp ? v + totals[warp - 1] : v;
}

// Two stages of asynchronous copies, with a wait that leaves the newer in flight.
__global__ void pipelined_row_sums(const float* A, float* s, int n) {
    __shared__ float stage[2][32];
    const float* row = A + blockIdx.x * n;
    const int t = threadIdx.x;
    float sum = 0;
    __pipeline_memcpy_async(&stage[0][t], &row[t], sizeof(float));
    __pipeline_commit();
    for (int tile = 0; tile < n / 32; ++tile) {
        if (tile + 1 < n / 32)
            __pipeline_memcpy_async(&stage[(tile + 1) % 2][t], &row[(tile + 1) * 32 + t],
                                    sizeof(float));
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        for (int k = 0; k < 32; ++k) sum += stage[tile % 2][k];
        __syncthreads();
    }
    if (t == 0) s[blockIdx.x] = sum;
}

// A thread waits for its own copy, and needs no barrier.
__global__ void own_copy_row_sums(const float* A, float* s) {
    __shared__ float4 slot[64];
    const int t = threadIdx.x;
    __pipeline_memcpy_async(&slot[t], &A[4 * t], sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    s[t] = slot[t].x + slot[t].y + slot[t].z + slot[t].w;
}

// A million terms, through few atomics.
__global__ void long_sum(const float* x, float* s, int n) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i];
    atomicAdd(s, sum);
}

// A million turns, and then it ends.
__global__ void long_loop(float* y, int turns) {
    unsigned state = threadIdx.x + 1;
    int heads = 0;
    for (int i = 0; i < turns; ++i) {
        state = state * 1664525u + 1013904223u;
        heads += state >> 31;
    }
    y[threadIdx.x] = heads;
}

// A blend written as a + t * (b - a).
__global__ void blend(const float* x, const float* y, float* z, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) z[i] = x[i] + 0.9f * (y[i] - x[i]);
}
