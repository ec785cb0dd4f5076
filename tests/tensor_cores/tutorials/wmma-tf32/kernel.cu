#include <cuda_pipeline.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int kTileM = 32, kTileN = 64, kTileK = 16, kSkew = 8;
constexpr int kThreads = 128;

template <typename Fragment>
__device__ __forceinline__ void roundToTf32(Fragment& f)
{
#pragma unroll
    for (int t = 0; t < f.num_elements; t++)
        f.x[t] = wmma::__float_to_tf32(f.x[t]);
}

// Each of four warps owns a strip of 32 rows and 16 columns.
__global__ void sgemmTf32(const float* __restrict__ A, const float* __restrict__ B, float* __restrict__ C,
                          int M, int N, int K)
{
    __shared__ __align__(32) float As[kTileM][kTileK + kSkew];
    __shared__ __align__(32) float Bs[kTileK][kTileN + kSkew];

    const unsigned warpId = threadIdx.x / warpSize;
    const unsigned row0 = blockIdx.y * kTileM, col0 = blockIdx.x * kTileN;

    wmma::fragment<wmma::accumulator, 16, 16, 8, float> acc[2];
    for (auto& f : acc)
        wmma::fill_fragment(f, 0.0f);

    for (int k0 = 0; k0 < K; k0 += kTileK)
    {
        const int ar = threadIdx.x / 4, ac = threadIdx.x % 4 * 4;
        __pipeline_memcpy_async(&As[ar][ac], &A[(row0 + ar) * K + k0 + ac], sizeof(float4));
        for (int i = threadIdx.x; i < kTileK * kTileN / 4; i += kThreads)
        {
            const int br = i / (kTileN / 4), bc = i % (kTileN / 4) * 4;
            __pipeline_memcpy_async(&Bs[br][bc], &B[(k0 + br) * N + col0 + bc], sizeof(float4));
        }
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads(); // the other threads' copies

#pragma unroll
        for (int k = 0; k < kTileK; k += 8)
        {
            wmma::fragment<wmma::matrix_a, 16, 16, 8, wmma::precision::tf32, wmma::row_major> a;
            wmma::fragment<wmma::matrix_b, 16, 16, 8, wmma::precision::tf32, wmma::row_major> b;
            wmma::load_matrix_sync(b, &Bs[k][warpId * 16], kTileN + kSkew);
            roundToTf32(b);
#pragma unroll
            for (int i = 0; i < 2; i++)
            {
                wmma::load_matrix_sync(a, &As[i * 16][k], kTileK + kSkew);
                roundToTf32(a);
                wmma::mma_sync(acc[i], a, b, acc[i]);
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < 2; i++)
        wmma::store_matrix_sync(&C[(row0 + i * 16) * N + col0 + warpId * 16], acc[i], N, wmma::mem_row_major);
}
