#include <cstdint>
#include <cuda_fp16.h>

#define WARP_SIZE 32
#define LDST32BITS(value) (reinterpret_cast<half2 *>(&(value))[0])
#define LDST128BITS(value) (reinterpret_cast<float4 *>(&(value))[0])

#define LDMATRIX_X4(R0, R1, R2, R3, addr)                                         \
  asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];\n" \
               : "=r"(R0), "=r"(R1), "=r"(R2), "=r"(R3) : "r"(addr))
#define LDMATRIX_X2_T(R0, R1, addr)                                               \
  asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];\n" \
               : "=r"(R0), "=r"(R1) : "r"(addr))
#define HMMA16816(D0, D1, A0, A1, A2, A3, B0, B1, C0, C1)                                                     \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%8, %9};\n" \
               : "=r"(D0), "=r"(D1)                                                                           \
               : "r"(A0), "r"(A1), "r"(A2), "r"(A3), "r"(B0), "r"(B1), "r"(C0), "r"(C1))

// 2x2 warps, each with 2x4 tiles of 16x8.
__global__ void hgemm_mma_m16n8k16(half *A, half *B, half *C, int M, int N, int K) {
  constexpr int BM = 64, BN = 64, BK = 16, PAD = 8;
  __shared__ __align__(16) half s_a[BM][BK + PAD];
  __shared__ __align__(16) half s_b[BK][BN + PAD];

  const int tid = threadIdx.x;
  const int warp_id = tid / WARP_SIZE, lane_id = tid % WARP_SIZE;
  const int warp_m = warp_id % 2, warp_n = warp_id / 2;
  const int a_m = tid / 2, a_k = (tid % 2 == 0) ? 0 : 8;
  const int b_k = tid / 8, b_n = (tid % 8) * 8;

  uint32_t RC[2][4][2] = {0};

  for (int k = 0; k < K; k += BK) {
    LDST128BITS(s_a[a_m][a_k]) = LDST128BITS(A[(blockIdx.y * BM + a_m) * K + k + a_k]);
    LDST128BITS(s_b[b_k][b_n]) = LDST128BITS(B[(k + b_k) * N + blockIdx.x * BN + b_n]);
    __syncthreads();

    uint32_t RA[2][4], RB[4][2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      uint32_t ptr = __cvta_generic_to_shared(&s_a[warp_m * 32 + i * 16 + lane_id % 16][(lane_id / 16) * 8]);
      LDMATRIX_X4(RA[i][0], RA[i][1], RA[i][2], RA[i][3], ptr);
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      uint32_t ptr = __cvta_generic_to_shared(&s_b[lane_id % 16][warp_n * 32 + j * 8]);
      LDMATRIX_X2_T(RB[j][0], RB[j][1], ptr);
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        HMMA16816(RC[i][j][0], RC[i][j][1], RA[i][0], RA[i][1], RA[i][2], RA[i][3], RB[j][0], RB[j][1],
                  RC[i][j][0], RC[i][j][1]);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < 2; ++i) {
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      int c_m = blockIdx.y * BM + warp_m * 32 + i * 16 + lane_id / 4;
      int c_n = blockIdx.x * BN + warp_n * 32 + j * 8 + (lane_id % 4) * 2;
      LDST32BITS(C[c_m * N + c_n]) = LDST32BITS(RC[i][j][0]);
      LDST32BITS(C[(c_m + 8) * N + c_n]) = LDST32BITS(RC[i][j][1]);
    }
  }
}
