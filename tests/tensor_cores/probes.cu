// Small kernels that each try one rule about fragments, copies or mbarriers. Their last argument
// chooses a mistake, and probes.hpp says what each must be found to do.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>
#include <cuda_awbarrier.h>
#include <cuda_pipeline.h>
#include <mma.h>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using namespace nvcuda;

__device__ unsigned narrow(const void* shared) { return __cvta_generic_to_shared(shared); }

// Fragments.

__global__ void fragments(const half* a, float* c, int offset, int stride, int lanes, int spread) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    if (threadIdx.x >= lanes) return;
    wmma::load_matrix_sync(left, a + offset + threadIdx.x * spread, stride);
    wmma::load_matrix_sync(right, a, 32);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(c + threadIdx.x / 32 * 256, sum, 16, wmma::mem_row_major);
}

__global__ void same_tile(float* c) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, threadIdx.x / 32);
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_col_major);
}

__global__ void parted(float* c, bool others_wait) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 1);
    if (threadIdx.x < 16)
        wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
    else if (!others_wait)
        wmma::store_matrix_sync(c, sum, 16, wmma::mem_col_major);
    __syncthreads();
}

/// Lanes 16 to 31 give no row to an x2, so `unused` may point anywhere.
__global__ void rows(float* c, int filled, int pitch, int unused, bool meets) {
    __shared__ __align__(16) half tile[16 * 8];
    for (int cell = threadIdx.x; cell < filled; cell += 32) tile[cell] = cell;
    if (meets) __syncwarp();
    unsigned low, high;
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(low), "=r"(high)
                 : "r"(narrow(tile) + (threadIdx.x < 16 ? threadIdx.x * pitch * 2 : unused))
                 : "memory");
    c[threadIdx.x] = low ^ high >> 3;
}

__global__ void rows_of_a_buffer(const half* a, float* c) {
    unsigned bits;
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
                 : "=r"(bits)
                 : "l"(a + threadIdx.x * 8));
    c[threadIdx.x] = bits;
}

__global__ void rows_stored(float* c, int different_rows) {
    __shared__ __align__(16) unsigned tile[8][4];
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(
                     narrow(tile[threadIdx.x % different_rows])),
                 "r"(threadIdx.x)
                 : "memory");
    __syncwarp();
    c[threadIdx.x] = tile[0][threadIdx.x % 4];
}

// Copies in groups.

enum Grouped { in_order, not_committed, one_left_open, no_barrier, refilled_early, never_awaited };

__global__ void grouped(const half* a, float* c, int how) {
    __shared__ __align__(16) half tile[64][8];
    __pipeline_memcpy_async(tile[threadIdx.x], a + threadIdx.x * 8, 16, 6);
    if (how != not_committed) __pipeline_commit();
    if (how == one_left_open)
        __pipeline_wait_prior(1);
    else if (how != never_awaited)
        __pipeline_wait_prior(0);
    if (how != no_barrier) __syncthreads();
    c[threadIdx.x] = tile[63 - threadIdx.x][threadIdx.x % 8];
    if (how == refilled_early) __pipeline_memcpy_async(tile[threadIdx.x], a, 16);
}

__global__ void by_group(const half* a, float* c, bool waits) {
    __shared__ __align__(16) half tile[512];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, tile, a, cuda::aligned_size_t<16>(sizeof tile));
    if (waits)
        cg::wait(block);
    else
        block.sync();
    c[threadIdx.x] = tile[511 - threadIdx.x];
}

// Barriers.

enum Phased {
    in_phase,
    wrong_parity,
    too_few_bytes,
    too_many_bytes,
    unmet_init,
    no_init,
    ragged_size,
    no_way_back,
    no_count,
    bytes_left_over,
};

/// Thread 0 fetches two halves of a tile, twice, and the second warp reads them.
__global__ void phased(const half* a, float* c, int how) {
    __shared__ __align__(16) half tile[2][32];
    __shared__ unsigned long long full, empty;
    const auto wait = [](unsigned long long& barrier, int parity) {
        asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
                     "@!p bra again; }" ::"r"(narrow(&barrier)),
                     "r"(parity)
                     : "memory");
    };
    if (threadIdx.x == 0 && how != no_init) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(narrow(&full)),
                     "r"(how == no_count ? 0 : 1));
        asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(narrow(&empty)));
        asm volatile("fence.proxy.async;");
    }
    if (how != unmet_init) __syncthreads();
    const int bytes = how == ragged_size ? 56 : 64;
    const int expected = how == too_few_bytes ? bytes : 2 * bytes + 16 * ((how == too_many_bytes) - (how == bytes_left_over));
    for (int round = 0; round < 2; ++round) {
        if (threadIdx.x == 0) {
            if (how == no_way_back && round == 1)
                wait(full, 0);
            else
                wait(empty, round ^ 1);
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(narrow(&full)),
                         "r"(expected));
            for (int part = 0; part < 2; ++part)
                asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                             "[%0], [%1], %2, [%3];" ::"r"(narrow(tile[part])),
                             "l"(a + round * 64 + part * 32), "r"(bytes), "r"(narrow(&full))
                             : "memory");
        } else if (threadIdx.x >= 32) {
            wait(full, how == wrong_parity ? round ^ 1 : round);
            c[round * 64 + threadIdx.x] = tile[threadIdx.x % 2][threadIdx.x % 16];
            asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(narrow(&empty)) : "memory");
        }
    }
}

enum Split { split_well, writes_after_arriving, reads_before_waiting, counts_one_too_many };

__global__ void split(const half* a, float* c, int how) {
    __shared__ __align__(16) half fetched[64];
    __shared__ float own[64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    cg::thread_block block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&barrier, blockDim.x + (how == counts_one_too_many));
    block.sync();
    cuda::memcpy_async(block, fetched, a, cuda::aligned_size_t<16>(sizeof fetched), barrier);
    own[threadIdx.x] = threadIdx.x;
    auto token = barrier.arrive();
    if (how == writes_after_arriving) own[threadIdx.x] = 0;
    if (how == reads_before_waiting) {
        block.sync();
        c[64 + threadIdx.x] = fetched[threadIdx.x];
    }
    barrier.wait(std::move(token));
    c[threadIdx.x] = own[63 - threadIdx.x] + float(fetched[threadIdx.x]);
}

/// The thread's own wait at the end takes nothing away from what the barrier has told the others.
__global__ void primitives(const half* a, float* c, bool hands_over) {
    __shared__ __align__(16) half tile[64][2];
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0) __mbarrier_init(&barrier, blockDim.x);
    __syncthreads();
    __pipeline_memcpy_async(tile[threadIdx.x], a + 2 * threadIdx.x, 4);
    __pipeline_commit();
    if (hands_over) __pipeline_arrive_on(&barrier);
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {}
    __pipeline_wait_prior(0);
    c[threadIdx.x] = tile[63 - threadIdx.x][1];
}

enum Lone { waits_well, tests_once, arrives_for_each, expects_late, overwrites };

/// One thread fetches three pieces.
__global__ void lone(const half* a, float* c, int how) {
    __shared__ __align__(16) half tile[3][8];
    __shared__ uint64_t barrier;
    namespace ptx = cuda::ptx;
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_proxy_async();
    if (how == overwrites) barrier = 0;
    const auto expect = [](unsigned bytes) {
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, bytes);
    };
    if (how != arrives_for_each && how != expects_late) expect(48);
    for (int piece = 0; piece < 3; ++piece) {
        if (how == arrives_for_each) expect(16);
        ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile[piece], a, 16, &barrier);
    }
    if (how == expects_late) {
        ptx::mbarrier_arrive(&barrier);
        asm volatile("mbarrier.expect_tx.shared.b64 [%0], 48;" ::"r"(narrow(&barrier)));
    }
    if (how == tests_once)
        ptx::mbarrier_try_wait_parity(&barrier, 0);
    else
        while (!ptx::mbarrier_try_wait_parity(&barrier, 0)) {}
    c[0] = tile[2][0];
}

__global__ void relaxed(float* c) {
    __shared__ float own[64];
    __shared__ uint64_t barrier;
    namespace ptx = cuda::ptx;
    if (threadIdx.x == 0) ptx::mbarrier_init(&barrier, 64);
    __syncthreads();
    own[threadIdx.x] = 1;
    ptx::mbarrier_arrive(&barrier);
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_relaxed, ptx::scope_cta, &barrier, 0)) {}
    __threadfence_block();
    c[threadIdx.x] = own[63 - threadIdx.x];
}

__global__ void source_size(const half* a, float* c, int bytes) {
    __shared__ __align__(16) half tile[8];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" ::"r"(narrow(tile)),
                 "l"(a), "r"(bytes)
                 : "memory");
    c[0] = tile[3];
}

/// The first warp produces, and the second consumes.
__global__ void roles(const half* a, float* c, bool releases_early) {
    __shared__ __align__(16) half tile[2][32][8];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const bool produces = threadIdx.x < 32;
    auto pipeline =
        cuda::make_pipeline(cg::this_thread_block(), &state,
                            produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int round = 0; round < 4; ++round) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(tile[round % 2][threadIdx.x], a + round * 256 + threadIdx.x * 8,
                               cuda::aligned_size_t<16>(16), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            if (releases_early) pipeline.consumer_release();
            c[round * 64 + threadIdx.x] = tile[round % 2][63 - threadIdx.x][3];
            if (!releases_early) pipeline.consumer_release();
        }
    }
}

__global__ void elected(float* c) {
    unsigned chosen;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
                 : "=r"(chosen));
    if (chosen != 0) c[threadIdx.x / 32] = 1;
}
