// Kernels of one thread for each cell, and their references. Each makes its first `wrong` cells wrong.
#include <cuda_bf16.h>

__global__ void masked(const float* x, float* y, int wrong) {
    y[threadIdx.x] = threadIdx.x >= 20 ? -1e9f : threadIdx.x < wrong ? 0 : x[threadIdx.x];
}

__global__ void biased(const __nv_bfloat16* x, __nv_bfloat16* y, int wrong) {
    y[threadIdx.x] = x[threadIdx.x] + x[threadIdx.x] + __nv_bfloat16(threadIdx.x < wrong ? 0.f : 0.05f);
}

__global__ void halved(const unsigned char* x, unsigned char* y, int wrong) {
    y[threadIdx.x] = (unsigned char)(x[threadIdx.x] * 0.5f) + (threadIdx.x < wrong);
}

__global__ void counted(const unsigned char* x, unsigned char* y, int wrong) {
    y[threadIdx.x] = (unsigned char)(float(x[threadIdx.x] > 9) + float(threadIdx.x < wrong));
}

__global__ void copied(const unsigned char* x, unsigned char* y) { y[threadIdx.x] = x[threadIdx.x]; }

/// Both arrays share one allocation, so no buffer on the device looks like the result.
void pooled(const unsigned char* x, unsigned char* y, int wrong) {
    unsigned char* pool;
    cudaMalloc(&pool, 512);
    cudaMemcpy(pool, x, 256, cudaMemcpyHostToDevice);
    copied<<<1, 256>>>(pool, pool + 256);
    cudaMemcpy(y + wrong, pool + 256 + wrong, 256 - wrong, cudaMemcpyDeviceToHost);
}
