// A tiled product that fetches two tiles ahead. Each of three stages is in turn empty, in flight,
// ready and being read.
#include <cuda_pipeline.h>

constexpr int TILE = 16;
constexpr int STAGES = 3;

__global__ void pipelined_product(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float tile_a[STAGES][TILE][TILE];
    __shared__ float tile_b[STAGES][TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    int tiles = K / TILE;

    // Every call commits a group, even an empty one, so that the wait can count on that.
    auto fetch = [&](int t) {
        if (t < tiles) {
            __pipeline_memcpy_async(&tile_a[t % STAGES][y][x], &A[row * K + t * TILE + x], 4);
            __pipeline_memcpy_async(&tile_b[t % STAGES][y][x], &B[(t * TILE + y) * N + col], 4);
        }
        __pipeline_commit();
    };

    for (int t = 0; t < STAGES - 1; ++t) fetch(t);
    float sum = 0;
    for (int t = 0; t < tiles; ++t) {
        __pipeline_wait_prior(STAGES - 2); // this thread's part of tile t has landed
        __syncthreads();                   // so have the others', and all are done with tile t - 1
        fetch(t + STAGES - 1);
        for (int k = 0; k < TILE; ++k) sum += tile_a[t % STAGES][y][k] * tile_b[t % STAGES][k][x];
    }
    C[row * N + col] = sum;
}
