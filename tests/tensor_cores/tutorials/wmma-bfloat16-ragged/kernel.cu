#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda;
typedef __nv_bfloat16 bf16;

// Any M, N and K: the tiles are filled up with zeros on the way in, and cut to size on the way out.
template <int TILE>
__global__ void gemm_bf16_any_size(const bf16* A, const bf16* B, bf16* C, int M, int N, int K) {
    constexpr int WARPS_PER_SIDE = TILE / 16;
    __shared__ alignas(32) bf16 tile_a[TILE * 16];
    __shared__ alignas(32) bf16 tile_b[16 * TILE];
    __shared__ alignas(32) float tile_c[TILE * TILE];

    const int warp = threadIdx.x / 32;
    const int wy = warp / WARPS_PER_SIDE, wx = warp % WARPS_PER_SIDE;
    const int m0 = blockIdx.y * TILE, n0 = blockIdx.x * TILE;
    const bf16 zero = __float2bfloat16(0.0f);

    wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major> fa;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::row_major> fb;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc;
    wmma::fill_fragment(fc, 0.0f);

    for (int k0 = 0; k0 < K; k0 += 16) {
        for (int idx = threadIdx.x; idx < TILE * 16; idx += blockDim.x) {
            int m = m0 + idx / 16, ka = k0 + idx % 16;
            tile_a[idx] = (m < M && ka < K) ? A[m * K + ka] : zero;
            int kb = k0 + idx / TILE, n = n0 + idx % TILE;
            tile_b[idx] = (kb < K && n < N) ? B[kb * N + n] : zero;
        }
        __syncthreads();
        wmma::load_matrix_sync(fa, tile_a + wy * 16 * 16, 16);
        wmma::load_matrix_sync(fb, tile_b + wx * 16, TILE);
        wmma::mma_sync(fc, fa, fb, fc);
        __syncthreads();
    }

    wmma::store_matrix_sync(tile_c + wy * 16 * TILE + wx * 16, fc, TILE, wmma::mem_row_major);
    __syncthreads();
    for (int idx = threadIdx.x; idx < TILE * TILE; idx += blockDim.x) {
        int m = m0 + idx / TILE, n = n0 + idx % TILE;
        if (m < M && n < N) C[m * N + n] = __float2bfloat16(tile_c[idx]);
    }
}
