#include <cstdint>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

#define CP_ASYNC_CG(dst, src, bytes) \
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], %2;\n" ::"r"(dst), "l"(src), "n"(bytes))
#define CP_ASYNC_COMMIT_GROUP() asm volatile("cp.async.commit_group;\n" ::)
#define CP_ASYNC_WAIT_GROUP(n) asm volatile("cp.async.wait_group %0;\n" ::"n"(n))

template <const int BM = 64, const int BN = 64, const int BK = 32, const int PAD = 8>
__global__ void __launch_bounds__(128)
    hgemm_wmma_dbuf(const half *A, const half *B, float *C, int M, int N, int K) {
  constexpr int LDA = BK + PAD, LDB = BN + PAD;
  constexpr int A_STAGE = BM * LDA, B_STAGE = BK * LDB;
  extern __shared__ __align__(128) half smem[];
  half *s_a = smem;
  half *s_b = smem + 2 * A_STAGE;
  const uint32_t s_a_base = __cvta_generic_to_shared(s_a);
  const uint32_t s_b_base = __cvta_generic_to_shared(s_b);

  const int tid = threadIdx.x, warp_id = tid / 32;
  const int warp_m = warp_id / 2 * 32, warp_n = warp_id % 2 * 32;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;

#define LOAD_TILE(stage, k0)                                                                       \
  _Pragma("unroll") for (int v = tid; v < BM * BK / 8; v += 128) {                                 \
    int r = v / (BK / 8), c = v % (BK / 8) * 8;                                                    \
    uint32_t dst = s_a_base + ((stage) * A_STAGE + r * LDA + c) * sizeof(half);                    \
    CP_ASYNC_CG(dst, &A[r * K + (k0) + c], 16);                                                    \
  }                                                                                                \
  _Pragma("unroll") for (int v = tid; v < BK * BN / 8; v += 128) {                                 \
    int r = v / (BN / 8), c = v % (BN / 8) * 8;                                                    \
    uint32_t dst = s_b_base + ((stage) * B_STAGE + r * LDB + c) * sizeof(half);                    \
    CP_ASYNC_CG(dst, &B[((k0) + r) * N + c], 16);                                                  \
  }

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> C_frag[2][2];
#pragma unroll
  for (int i = 0; i < 4; ++i) wmma::fill_fragment(C_frag[i / 2][i % 2], 0.0f);

  LOAD_TILE(0, 0);
  CP_ASYNC_COMMIT_GROUP();

  const int NUM_K_TILES = K / BK;
  for (int t = 0; t < NUM_K_TILES; ++t) {
    const int sel = t & 1;
    if (t + 1 < NUM_K_TILES) {
      LOAD_TILE(sel ^ 1, (t + 1) * BK);
    }
    CP_ASYNC_COMMIT_GROUP();  // empty in the last round, which keeps the count the same
    CP_ASYNC_WAIT_GROUP(1);
    __syncthreads();

#pragma unroll
    for (int k = 0; k < BK; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> A_frag[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> B_frag[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(A_frag[i], s_a + sel * A_STAGE + (warp_m + i * 16) * LDA + k, LDA);
        wmma::load_matrix_sync(B_frag[i], s_b + sel * B_STAGE + k * LDB + warp_n + i * 16, LDB);
      }
#pragma unroll
      for (int i = 0; i < 2; ++i)
#pragma unroll
        for (int j = 0; j < 2; ++j) wmma::mma_sync(C_frag[i][j], A_frag[i], B_frag[j], C_frag[i][j]);
    }
    __syncthreads();
  }

  C += (blockIdx.y * BM + warp_m) * N + blockIdx.x * BN + warp_n;
#pragma unroll
  for (int i = 0; i < 2; ++i)
#pragma unroll
    for (int j = 0; j < 2; ++j)
      wmma::store_matrix_sync(C + i * 16 * N + j * 16, C_frag[i][j], N, wmma::mem_row_major);
}
