// Tiles and pipelines in the forms that kernels/ does not have.
#include <cuda_fp16.h>
#include <mma.h>

__device__ unsigned shared_address(const void* pointer) {
    return __cvta_generic_to_shared(pointer);
}

// Four bulk copies go through two stages, each with its mbarrier.
__global__ void bulk(const float* a, float* c, int waits) {
    __shared__ __align__(16) float stages[2][32];
    __shared__ unsigned long long full[2];
    auto fetch = [&](int t) {
        if (threadIdx.x != 0 || t >= 4) return;
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;\n"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%1], [%2], 128, [%0];" ::"r"(shared_address(&full[t % 2])),
                     "r"(shared_address(stages[t % 2])), "l"(a + 32 * t)
                     : "memory");
    };
    if (threadIdx.x < 2)
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(&full[threadIdx.x])));
    __syncthreads();
    fetch(0);
    float sum = 0;
    for (int t = 0; t < 4; ++t) {
        fetch(t + 1);
        for (int done = !waits; !done;)
            asm volatile("{ .reg .pred p;\n"
                         "mbarrier.try_wait.parity.shared.b64 p, [%1], %2;\n"
                         "selp.b32 %0, 1, 0, p; }"
                         : "=r"(done)
                         : "r"(shared_address(&full[t % 2])), "r"(t / 2)
                         : "memory");
        sum += stages[t % 2][threadIdx.x];
        __syncthreads();
    }
    c[threadIdx.x] = sum;
}

// Floats become halves, each at the column that is its own xor its row. `sums` is no copy.
__global__ void converted(const float* a, float* c) {
    __shared__ half tile[8][8];
    __shared__ float sums[8][8];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x ^ y] = __float2half(a[(y + 2) * 16 + x + 8]);
    sums[y][x] = a[x] + a[y];
    __syncthreads();
    c[y * 8 + x] = __half2float(tile[x][y]) + sums[x][y];
}

// Fragments that come from everywhere but the right place, and a store that half a warp makes.
__global__ void astray(const float* a, float* c, int stride) {
    using namespace nvcuda::wmma;
    __shared__ __align__(16) half tile[8][8];
    fragment<accumulator, 16, 16, 16, float> sum;
    load_matrix_sync(sum, a - 16, stride, mem_row_major);
    unsigned loaded;
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(loaded)
                 : "r"(shared_address(tile) + threadIdx.x * stride));
    sum.x[0] += loaded;
    store_matrix_sync(c, sum, stride, mem_col_major);
    if (threadIdx.x < 16) store_matrix_sync(c, sum, 16, mem_row_major);
}
