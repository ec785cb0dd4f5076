#include <cuda_pipeline.h>

// Tiles of 8 by 8 are fetched two ahead, into three stages.
__global__ void product(const float* A, const float* B,
                        float* C, int M, int N, int K) {
    __shared__ float a[3][8][8], b[3][8][8];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
    auto fetch = [&](int t) {
        if (t < K / 8) {
            __pipeline_memcpy_async(&a[t % 3][y][x],
                                    &A[row * K + t * 8 + x], 4);
            __pipeline_memcpy_async(&b[t % 3][y][x],
                                    &B[(t * 8 + y) * N + col], 4);
        }
        __pipeline_commit();
    };
    fetch(0);
    fetch(1);
    float sum = 0;
    for (int t = 0; t < K / 8; ++t) {
        __pipeline_wait_prior(2);
        __syncthreads();
        fetch(t + 2);
        for (int k = 0; k < 8; ++k)
            sum += a[t % 3][y][k] * b[t % 3][k][x];
    }
    C[row * N + col] = sum;
}
