#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

#define OFFSET(row, col, ld) ((row) * (ld) + (col))
#define LDST64BITS(value) (reinterpret_cast<float2 *>(&(value))[0])

// Eight warps in a 2x4 grid, each with 32x16 cells of a 64x64 tile.
__global__ void hgemm_wmma_padded(half *__restrict__ a, half *__restrict__ b, half *__restrict__ c,
                                  const int M, const int N, const int K) {
  const int BM = 64, BN = 64, BK = 32;
  const int APAD = 8;
  const int BPAD = 8;
  __shared__ __align__(32) half s_a[BM][BK + APAD];
  __shared__ __align__(32) half s_b[BK][BN + BPAD];

  const int bx = blockIdx.x, by = blockIdx.y, tid = threadIdx.x;
  const int wid = tid >> 5;
  const int warp_m = wid & 1, warp_n = wid >> 1;

  const int a_smem_m = tid >> 3, a_smem_k = (tid & 7) << 2;
  const int b_smem_k = tid >> 4, b_smem_n = (tid & 15) << 2;
  int a_addr = OFFSET(by * BM + a_smem_m, a_smem_k, K);
  int b_addr = OFFSET(b_smem_k, bx * BN + b_smem_n, N);

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> frag_a[2][2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> frag_b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, half> frag_c[2];
  wmma::fill_fragment(frag_c[0], 0.0);
  wmma::fill_fragment(frag_c[1], 0.0);

  for (int bk = 0; bk < K / BK; bk++) {
    LDST64BITS(s_a[a_smem_m][a_smem_k]) = LDST64BITS(a[a_addr]);
    LDST64BITS(s_a[a_smem_m + 32][a_smem_k]) = LDST64BITS(a[a_addr + 32 * K]);
    LDST64BITS(s_b[b_smem_k][b_smem_n]) = LDST64BITS(b[b_addr]);
    LDST64BITS(s_b[b_smem_k + 16][b_smem_n]) = LDST64BITS(b[b_addr + 16 * N]);
    a_addr += BK;
    b_addr += BK * N;
    __syncthreads();

#pragma unroll
    for (int k = 0; k < 2; k++) {
      wmma::load_matrix_sync(frag_a[k][0], &s_a[warp_m * 32][k * 16], BK + APAD);
      wmma::load_matrix_sync(frag_a[k][1], &s_a[warp_m * 32 + 16][k * 16], BK + APAD);
      wmma::load_matrix_sync(frag_b[k], &s_b[k * 16][warp_n * 16], BN + BPAD);
    }
#pragma unroll
    for (int i = 0; i < 2; i++) {
      wmma::mma_sync(frag_c[i], frag_a[0][i], frag_b[0], frag_c[i]);
      wmma::mma_sync(frag_c[i], frag_a[1][i], frag_b[1], frag_c[i]);
    }
    __syncthreads();
  }

  const int c_addr = OFFSET(by * BM + warp_m * 32, bx * BN + warp_n * 16, N);
#pragma unroll
  for (int i = 0; i < 2; i++) {
    wmma::store_matrix_sync(&c[c_addr + i * 16 * N], frag_c[i], N, wmma::mem_row_major);
  }
}
