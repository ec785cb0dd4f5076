#include <cooperative_groups.h>
#include <cuda/barrier>
#include <mma.h>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
namespace wm = nvcuda::wmma;
using barrier_t = cuda::barrier<cuda::thread_scope_block>;

#define TILE_M 16
#define TILE_N 32
#define TILE_K 16
#define SKEW 4

// Four warps, each with two 8x8 fragments. The block copies whole rows together.
__global__ void dgemm_barrier(const double *A, const double *B, double *C, int M, int N, int K)
{
    __shared__ alignas(128) double sA[2][TILE_M][TILE_K + SKEW];
    __shared__ alignas(128) double sB[2][TILE_K][TILE_N + SKEW];
    __shared__ barrier_t ready[2];

    cg::thread_block cta = cg::this_thread_block();
    if (cta.thread_rank() == 0) {
        init(&ready[0], cta.size());
        init(&ready[1], cta.size());
    }
    cta.sync();

    const int row0 = blockIdx.y * TILE_M, col0 = blockIdx.x * TILE_N;
    const int warpCol = threadIdx.x / 32 * 8;

    auto fetch = [&](int buf, int k0) {
        for (int r = 0; r < TILE_M; r++)
            cuda::memcpy_async(cta, sA[buf][r], A + (row0 + r) * K + k0,
                               cuda::aligned_size_t<16>(TILE_K * sizeof(double)), ready[buf]);
        for (int r = 0; r < TILE_K; r++)
            cuda::memcpy_async(cta, sB[buf][r], B + (k0 + r) * N + col0,
                               cuda::aligned_size_t<16>(TILE_N * sizeof(double)), ready[buf]);
    };

    wm::fragment<wm::accumulator, 8, 8, 4, double> c[2];
    wm::fill_fragment(c[0], 0.0);
    wm::fill_fragment(c[1], 0.0);

    fetch(0, 0);
    for (int k0 = 0, buf = 0; k0 < K; k0 += TILE_K, buf ^= 1) {
        if (k0 + TILE_K < K) fetch(buf ^ 1, k0 + TILE_K);
        ready[buf].arrive_and_wait();

#pragma unroll
        for (int k = 0; k < TILE_K; k += 4) {
            wm::fragment<wm::matrix_a, 8, 8, 4, double, wm::row_major> a;
            wm::fragment<wm::matrix_b, 8, 8, 4, double, wm::row_major> b;
            wm::load_matrix_sync(b, &sB[buf][k][warpCol], TILE_N + SKEW);
#pragma unroll
            for (int i = 0; i < 2; i++) {
                wm::load_matrix_sync(a, &sA[buf][i * 8][k], TILE_K + SKEW);
                wm::mma_sync(c[i], a, b, c[i]);
            }
        }
        cta.sync();  // the next round refills this buffer
    }

    for (int i = 0; i < 2; i++)
        wm::store_matrix_sync(C + (row0 + i * 8) * N + col0 + warpCol, c[i], N, wm::mem_row_major);
}
