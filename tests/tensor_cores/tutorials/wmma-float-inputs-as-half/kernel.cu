#include <cuda_fp16.h>
#include <mma.h>

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))

// Reads four floats at a time, and stores them as two pairs of halves.
template <const uint ROWS, const uint COLS, const uint LD, const uint THREADS>
__device__ void loadAsHalf(const float *src, uint srcStride, half *dst) {
  for (uint i = threadIdx.x; i < ROWS * COLS / 4; i += THREADS) {
    const uint r = i / (COLS / 4), c = i % (COLS / 4) * 4;
    const float4 tmp = reinterpret_cast<const float4 *>(&src[r * srcStride + c])[0];
    half2 *out = reinterpret_cast<half2 *>(&dst[r * LD + c]);
    out[0] = __float22half2_rn(make_float2(tmp.x, tmp.y));
    out[1] = __halves2half2(__float2half(tmp.z), __float2half(tmp.w));
  }
}

template <const uint BM, const uint BN, const uint BK>
__global__ void sgemmTensorCores(int M, int N, int K, const float *A, const float *B, float *C) {
  using namespace nvcuda::wmma;
  constexpr uint THREADS = CEIL_DIV(BM, 32) * CEIL_DIV(BN, 32) * 32;
  constexpr uint LDA = BK + 8, LDB = BN + 8;
  __shared__ __align__(32) half As[BM * LDA];
  __shared__ __align__(32) half Bs[BK * LDB];

  const uint warpIdx = threadIdx.x / 32;
  const uint warpRow = warpIdx / (BN / 32), warpCol = warpIdx % (BN / 32);

  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += (blockIdx.y * BM + warpRow * 32) * N + blockIdx.x * BN + warpCol * 32;

  fragment<matrix_a, 16, 16, 16, half, row_major> regM[2];
  fragment<matrix_b, 16, 16, 16, half, row_major> regN[2];
  fragment<accumulator, 16, 16, 16, float> results[2 * 2];
  for (uint i = 0; i < 4; ++i) fill_fragment(results[i], 0.0f);

  for (uint bkIdx = 0; bkIdx < K; bkIdx += BK) {
    loadAsHalf<BM, BK, LDA, THREADS>(A, K, As);
    loadAsHalf<BK, BN, LDB, THREADS>(B, N, Bs);
    __syncthreads();
    A += BK;
    B += BK * N;

    for (uint dotIdx = 0; dotIdx < BK; dotIdx += 16) {
      for (uint i = 0; i < 2; ++i) load_matrix_sync(regM[i], &As[(warpRow * 32 + i * 16) * LDA + dotIdx], LDA);
      for (uint j = 0; j < 2; ++j) load_matrix_sync(regN[j], &Bs[dotIdx * LDB + warpCol * 32 + j * 16], LDB);
      for (uint i = 0; i < 2; ++i)
        for (uint j = 0; j < 2; ++j) mma_sync(results[i * 2 + j], regM[i], regN[j], results[i * 2 + j]);
    }
    __syncthreads();
  }

  for (uint i = 0; i < 2; ++i)
    for (uint j = 0; j < 2; ++j) store_matrix_sync(&C[i * 16 * N + j * 16], results[i * 2 + j], N, mem_row_major);
}
