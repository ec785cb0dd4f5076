#include <cooperative_groups.h>
#include <cuda/pipeline>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int block_m = 32, block_n = 64, block_k = 32, skew = 8;
constexpr size_t stages_count = 2;

struct alignas(32) Stage {
    half a[block_m][block_k + skew];
    half b[block_k][block_n + skew];
};

// Eight warps with one fragment each. Every thread is both a producer and a consumer.
__global__ void gemm_pipeline(half const* A, half const* B, float* C, int M, int N, int K) {
    __shared__ Stage stages[stages_count];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope::thread_scope_block, stages_count> state;

    auto block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    auto pipe = cuda::make_pipeline(block, &state);

    int const rank = block.thread_rank();
    int const row0 = block.group_index().y * block_m, col0 = block.group_index().x * block_n;
    int const warp_row = warp.meta_group_rank() / 4 * 16, warp_col = warp.meta_group_rank() % 4 * 16;
    auto const piece = cuda::aligned_size_t<alignof(int4)>(sizeof(int4));

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc;
    wmma::fill_fragment(acc, 0.0f);

    size_t const tiles = K / block_k;
    for (size_t tile = 0, fetched = 0; tile < tiles; ++tile) {
        for (; fetched < tiles && fetched < tile + stages_count; ++fetched) {
            Stage& next = stages[fetched % stages_count];
            size_t const k0 = fetched * block_k;
            pipe.producer_acquire();
            if (rank < block_m * 4)
                cuda::memcpy_async(&next.a[rank / 4][rank % 4 * 8], &A[(row0 + rank / 4) * K + k0 + rank % 4 * 8], piece, pipe);
            cuda::memcpy_async(&next.b[rank / 8][rank % 8 * 8], &B[(k0 + rank / 8) * N + col0 + rank % 8 * 8], piece, pipe);
            pipe.producer_commit();
        }

        pipe.consumer_wait();
        Stage const& now = stages[tile % stages_count];
#pragma unroll
        for (int k = 0; k < block_k; k += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
            wmma::load_matrix_sync(a, &now.a[warp_row][k], block_k + skew);
            wmma::load_matrix_sync(b, &now.b[k][warp_col], block_n + skew);
            wmma::mma_sync(acc, a, b, acc);
        }
        pipe.consumer_release();
    }

    wmma::store_matrix_sync(&C[(row0 + warp_row) * N + col0 + warp_col], acc, N, wmma::mem_row_major);
}
