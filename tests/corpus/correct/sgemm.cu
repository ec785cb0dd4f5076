// The SGEMM ladder of the tutorials, C = alpha * A * B + beta * C, with its host code.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CEIL_DIV(M, N) (((M) + (N) - 1) / (N))
#define OFFSET(row, col, ld) ((row) * (ld) + (col))
#define FLOAT4(pointer) (reinterpret_cast<float4 *>(&(pointer))[0])

const int WARPSIZE = 32;

__global__ void sgemm_naive(int M, int N, int K, float alpha, const float *A, const float *B,
                            float beta, float *C) {
  const uint i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= M || j >= N) return;
  float dot = 0.0;
  for (int p = 0; p < K; ++p) dot += A[i * K + p] * B[p * N + j];
  C[i * N + j] = alpha * dot + beta * C[i * N + j];
}

template <const uint SIDE>
__global__ void sgemm_coalesced(int M, int N, int K, float alpha, const float *A, const float *B,
                                float beta, float *C) {
  const int i = blockIdx.x * SIDE + threadIdx.x / SIDE;
  const int j = blockIdx.y * SIDE + threadIdx.x % SIDE;
  if (i < M && j < N) {
    float dot = 0.0;
    for (int p = 0; p < K; ++p) dot += A[i * K + p] * B[p * N + j];
    C[i * N + j] = alpha * dot + beta * C[i * N + j];
  }
}

template <const int SIDE>
__global__ void sgemm_shared(int M, int N, int K, float alpha, const float *A, const float *B,
                             float beta, float *C) {
  __shared__ float sa[SIDE * SIDE];
  __shared__ float sb[SIDE * SIDE];
  const uint ty = threadIdx.x / SIDE, tx = threadIdx.x % SIDE;
  A += blockIdx.x * SIDE * K;
  B += blockIdx.y * SIDE;
  C += blockIdx.x * SIDE * N + blockIdx.y * SIDE;

  float dot = 0.0;
  for (int done = 0; done < K; done += SIDE, A += SIDE, B += SIDE * N) {
    sa[ty * SIDE + tx] = A[ty * K + tx];
    sb[ty * SIDE + tx] = B[ty * N + tx];
    __syncthreads();
    for (int p = 0; p < SIDE; ++p) dot += sa[ty * SIDE + p] * sb[p * SIDE + tx];
    __syncthreads();
  }
  C[ty * N + tx] = alpha * dot + beta * C[ty * N + tx];
}

template <const int BM, const int BN, const int BK, const int TM>
__global__ void sgemm_tile_1d(int M, int N, int K, float alpha, const float *A, const float *B,
                              float beta, float *C) {
  __shared__ float sa[BM * BK];
  __shared__ float sb[BK * BN];
  assert(BM * BK == blockDim.x && BN * BK == blockDim.x);
  const int tx = threadIdx.x % BN, ty = threadIdx.x / BN;
  const uint ay = threadIdx.x / BK, ax = threadIdx.x % BK;
  A = &A[blockIdx.y * BM * K];
  B = &B[blockIdx.x * BN];
  C = &C[blockIdx.y * BM * N + blockIdx.x * BN];

  float acc[TM] = {0.0};
  for (uint k0 = 0; k0 < K; k0 += BK) {
    sa[ay * BK + ax] = A[ay * K + k0 + ax];
    sb[ty * BN + tx] = B[(k0 + ty) * N + tx];
    __syncthreads();
#pragma unroll
    for (uint p = 0; p < BK; ++p) {
      float b = sb[p * BN + tx];
      for (uint m = 0; m < TM; ++m) acc[m] += sa[(ty * TM + m) * BK + p] * b;
    }
    __syncthreads();
  }
  for (uint m = 0; m < TM; ++m) {
    float &out = C[(ty * TM + m) * N + tx];
    out = alpha * acc[m] + beta * out;
  }
}

template <const int BM, const int BN, const int BK, const int TM, const int TN>
__global__ void __launch_bounds__((BM * BN) / (TM * TN), 1)
    sgemm_tile_2d(int M, int N, int K, float alpha, const float *A, const float *B, float beta,
                  float *C) {
  constexpr int THREADS = (BM * BN) / (TM * TN);
  __shared__ float sa[BM * BK];
  __shared__ float sb[BK * BN];
  const int tx = threadIdx.x % (BN / TN) * TN, ty = threadIdx.x / (BN / TN) * TM;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;

  float acc[TM * TN] = {0.0}, ra[TM] = {0.0}, rb[TN] = {0.0};
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int r = threadIdx.x / BK; r < BM; r += THREADS / BK)
      sa[OFFSET(r, threadIdx.x % BK, BK)] = A[OFFSET(r, threadIdx.x % BK, K)];
    for (int r = threadIdx.x / BN; r < BK; r += THREADS / BN)
      sb[OFFSET(r, threadIdx.x % BN, BN)] = B[OFFSET(r, threadIdx.x % BN, N)];
    __syncthreads();
    A += BK;
    B += BK * N;
    for (int p = 0; p < BK; ++p) {
      for (int m = 0; m < TM; ++m) ra[m] = sa[OFFSET(ty + m, p, BK)];
      for (int n = 0; n < TN; ++n) rb[n] = sb[OFFSET(p, tx + n, BN)];
      for (int m = 0; m < TM; ++m)
        for (int n = 0; n < TN; ++n) acc[m * TN + n] += ra[m] * rb[n];
    }
    __syncthreads();
  }
  for (int m = 0; m < TM; ++m)
    for (int n = 0; n < TN; ++n)
      C[OFFSET(ty + m, tx + n, N)] = alpha * acc[m * TN + n] + beta * C[OFFSET(ty + m, tx + n, N)];
}

template <const int BM, const int BN, const int BK, const int TM, const int TN>
__global__ void sgemm_float4(int M, int N, int K, float alpha, float *A, float *B, float beta,
                             float *C) {
  __shared__ __align__(16) float sa[BK][BM];
  __shared__ __align__(16) float sb[BK][BN];
  const int tx = threadIdx.x % (BN / TN) * TN, ty = threadIdx.x / (BN / TN) * TM;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  C += blockIdx.y * BM * N + blockIdx.x * BN;

  float acc[TM][TN] = {0.};
  __align__(16) float ra[TM], rb[TN];
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int at = threadIdx.x * 4; at < BM * BK; at += blockDim.x * 4) {
      float4 four = FLOAT4(A[OFFSET(at / BK, k0 + at % BK, K)]);
      sa[at % BK + 0][at / BK] = four.x;
      sa[at % BK + 1][at / BK] = four.y;
      sa[at % BK + 2][at / BK] = four.z;
      sa[at % BK + 3][at / BK] = four.w;
    }
    for (int at = threadIdx.x * 4; at < BK * BN; at += blockDim.x * 4)
      FLOAT4(sb[at / BN][at % BN]) = FLOAT4(B[OFFSET(k0 + at / BN, at % BN, N)]);
    __syncthreads();
    for (int p = 0; p < BK; ++p) {
      for (int m = 0; m < TM; m += 4) FLOAT4(ra[m]) = FLOAT4(sa[p][ty + m]);
      for (int n = 0; n < TN; n += 4) FLOAT4(rb[n]) = FLOAT4(sb[p][tx + n]);
      for (int m = 0; m < TM; ++m)
        for (int n = 0; n < TN; ++n) acc[m][n] += ra[m] * rb[n];
    }
    __syncthreads();
  }
  for (int m = 0; m < TM; ++m) {
    for (int n = 0; n < TN; n += 4) {
      float4 old = FLOAT4(C[OFFSET(ty + m, tx + n, N)]);
      old.x = alpha * acc[m][n] + beta * old.x;
      old.y = alpha * acc[m][n + 1] + beta * old.y;
      old.z = alpha * acc[m][n + 2] + beta * old.z;
      old.w = alpha * acc[m][n + 3] + beta * old.w;
      FLOAT4(C[OFFSET(ty + m, tx + n, N)]) = old;
    }
  }
}

namespace tiles {

template <int BM, int BN, int BK, int THREADS>
__device__ __forceinline__ void stage(int N, int K, const float *A, const float *B, float *sa,
                                      float *sb) {
  for (uint at = threadIdx.x * 4; at < BM * BK; at += THREADS * 4) {
    const float4 four = *reinterpret_cast<const float4 *>(A + at / BK * K + at % BK);
    const float parts[] = {four.x, four.y, four.z, four.w};
    for (int q = 0; q < 4; ++q) sa[(at % BK + q) * BM + at / BK] = parts[q];
  }
  for (uint at = threadIdx.x * 4; at < BK * BN; at += THREADS * 4)
    reinterpret_cast<float4 *>(sb)[at / 4] =
        *reinterpret_cast<const float4 *>(B + at / BN * N + at % BN);
}

} // namespace tiles

// Each warp owns WM x WN cells, as 2 x 2 sub-tiles in which a lane has TM x TN.
template <int BM, int BN, int BK, int WM, int WN, int TM, int TN, int THREADS>
__global__ void __launch_bounds__(THREADS)
    sgemm_warp_tiles(int M, int N, int K, float alpha, float *A, float *B, float beta, float *C) {
  constexpr uint SUB_M = WM / 2, SUB_N = WN / 2;
  static_assert((SUB_M / TM) * (SUB_N / TN) == WARPSIZE, "a sub-tile is one warp's worth");
  __shared__ __align__(16) float sa[BK * BM];
  __shared__ __align__(16) float sb[BK * BN];
  const uint warp = threadIdx.x / WARPSIZE, lane = threadIdx.x % WARPSIZE;
  const uint y0 = warp / (BN / WN) * WM + lane / (SUB_N / TN) * TM;
  const uint x0 = warp % (BN / WN) * WN + lane % (SUB_N / TN) * TN;

  float acc[2 * TM][2 * TN] = {};
  for (uint k0 = 0; k0 < K; k0 += BK) {
    tiles::stage<BM, BN, BK, THREADS>(N, K, A + blockIdx.y * BM * K + k0,
                                      B + k0 * N + blockIdx.x * BN, sa, sb);
    __syncthreads();
    for (uint p = 0; p < BK; ++p) {
      float ra[2 * TM], rb[2 * TN];
      for (uint m = 0; m < 2 * TM; ++m) ra[m] = sa[p * BM + y0 + m / TM * SUB_M + m % TM];
      for (uint n = 0; n < 2 * TN; ++n) rb[n] = sb[p * BN + x0 + n / TN * SUB_N + n % TN];
      for (uint m = 0; m < 2 * TM; ++m)
        for (uint n = 0; n < 2 * TN; ++n) acc[m][n] = fmaf(ra[m], rb[n], acc[m][n]);
    }
    __syncthreads();
  }
  for (uint m = 0; m < 2 * TM; ++m) {
    float *row = C + (blockIdx.y * BM + y0 + m / TM * SUB_M + m % TM) * N + blockIdx.x * BN + x0;
    for (uint n = 0; n < 2 * TN; ++n) {
      float &out = row[n / TN * SUB_N + n % TN];
      out = alpha * acc[m][n] + beta * out;
    }
  }
}

// One barrier for each step: the next tiles are loaded while the present ones are used.
template <int BM, int BN, int BK, int TM, int TN>
__global__ void sgemm_double_buffer(int M, int N, int K, float alpha, const float *__restrict__ A,
                                    const float *__restrict__ B, float beta, float *__restrict__ C) {
  constexpr int THREADS = BM * BN / (TM * TN);
  __shared__ __align__(16) float sa[2][BK * BM];
  __shared__ __align__(16) float sb[2][BK * BN];
  const int tx = threadIdx.x % (BN / TN) * TN, ty = threadIdx.x / (BN / TN) * TM;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;

  float acc[TM][TN] = {};
  int now = 0, k0 = 0;
  tiles::stage<BM, BN, BK, THREADS>(N, K, A, B, sa[0], sb[0]);
  do {
    __syncthreads();
    k0 += BK;
    if (k0 < K) tiles::stage<BM, BN, BK, THREADS>(N, K, A + k0, B + k0 * N, sa[now ^ 1], sb[now ^ 1]);
    for (int p = 0; p < BK; ++p)
      for (int m = 0; m < TM; ++m)
        for (int n = 0; n < TN; ++n) acc[m][n] += sa[now][p * BM + ty + m] * sb[now][p * BN + tx + n];
    now ^= 1;
  } while (k0 < K);

  for (int m = 0; m < TM; ++m)
    for (int n = 0; n < TN; ++n) {
      const size_t at = OFFSET(blockIdx.y * BM + ty + m, blockIdx.x * BN + tx + n, (size_t)N);
      C[at] = alpha * acc[m][n] + beta * C[at];
    }
}

// gridlens cannot trace this one, which must not matter to the others.
__global__ void warm_up_tensor_cores(float *out) {
  int d[2] = {};
  unsigned a = threadIdx.x;
  asm volatile("mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0,%1}, {%2}, {%2}, {%0,%1};"
               : "+r"(d[0]), "+r"(d[1])
               : "r"(a));
  out[threadIdx.x] = d[0];
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1024;
  float *a, *b, *c;
  for (float **matrix : {&a, &b, &c}) cudaMalloc(matrix, sizeof(float) * n * n);
  dim3 grid(CEIL_DIV(n, 64), CEIL_DIV(n, 64));
  sgemm_tile_2d<64, 64, 8, 8, 8><<<grid, 64>>>(n, n, n, 1.0f, a, b, 0.0f, c);
  printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
