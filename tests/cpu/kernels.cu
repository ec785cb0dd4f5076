// Kernels for the CPU engine's tests. `out` and `in` are ints, and start as zeros unless a test
// says otherwise.
#include <cassert>
#include <cstdio>

#define KERNEL(name) __global__ void name(int* out, int* in)
#define TID threadIdx.x
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

constexpr unsigned all_lanes = 0xffffffff;

// Control flow

KERNEL(collatz) {
    int steps = 0;
    for (int n = GID + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
    out[GID] = steps;
}

KERNEL(shuffle_in_both_arms) {
    int got;
    if (TID % 2) got = __shfl_xor_sync(all_lanes, 100 + TID, 1);
    else got = __shfl_xor_sync(all_lanes, 200 + TID, 1);
    out[TID] = got;
}

KERNEL(reconverge) {
    if (TID < 4) out[TID + 32] = __activemask();
    out[TID] = __activemask();
}

KERNEL(barrier_votes) {
    const int count = __syncthreads_count(TID % 3 == 0);
    const int all = __syncthreads_and(TID < 64), any = __syncthreads_or(TID == 63);
    out[TID] = count * 100 + all * 10 + any;
}

KERNEL(producer_and_consumer) {
    __shared__ int box[32];
    if (TID < 32) {
        box[TID] = TID * 2;
        asm volatile("bar.arrive 1, 64;");
    } else if (TID < 64) {
        asm volatile("bar.sync 1, 64;");
        out[TID - 32] = box[63 - TID];
    }
}

KERNEL(two_barriers) {
    if (TID < 10) __syncthreads();
    else __syncthreads();
    out[TID] = 1;
}

KERNEL(deadlock) {
    if (TID < 16) __syncwarp();
    __syncthreads();
}

KERNEL(harmless_exit) {
    if (TID >= 40) return;
    __syncthreads();
    out[TID] = 1;
}

KERNEL(harmful_exit) {
    __shared__ int tile[64];
    if (TID >= 40) return;
    tile[TID] = 1;
    __syncthreads();
    out[TID] = tile[63 - TID];
}

KERNEL(endless) {
    for (int turn = 0; in[0] == 0; ++turn) {
        out[GID] = turn;
        __syncthreads();
    }
}

KERNEL(endless_in_last_block) {
    while (blockIdx.x == gridDim.x - 2) {}
    out[GID] = 1;
}

KERNEL(endless_wait) {
    while (*(volatile int*)in == 0) {}
}

KERNEL(asserts) {
    assert(TID < 5);
    out[TID] = 1;
}

KERNEL(prints) {
    for (int turn = 0; turn < 2; ++turn) printf("%d:%s%4.1f%n|", GID, turn ? "b" : "a", 0.5 * turn);
}

KERNEL(unsupported) { asm volatile("pmevent 1;"); }

// Memory

__device__ int total = 5;
__constant__ int weights[3] = {2, 3, 4};

KERNEL(module_variables) { atomicAdd(&total, weights[TID]); }

KERNEL(local_arrays) {
    int small[4];
    long long large[4];
    for (int i = 0; i < 4; ++i) small[i] = TID + i, large[i] = (1LL << 40) * i;
    if (TID % 2) small[1] = -1;
    out[TID] = small[TID == 4 ? 99 : TID % 5] + int(large[TID % 4] >> 40);
}

KERNEL(wild) { out[0] = *(int*)64; }
KERNEL(shifted_copy) { out[GID] = in[int(GID) - 2]; }
KERNEL(vector_copy) { ((int4*)out)[TID] = ((int4*)in)[TID]; }
KERNEL(odd_vector) { ((int2*)out)[TID] = *(int2*)(in + TID); }
KERNEL(all_read_all) {
    for (int i = 0; i < 8; ++i) out[GID] += in[i] + in[TID % 4];
}

KERNEL(shared_overrun) {
    __shared__ int first[8], second[8];
    second[TID % 8] = 0;
    first[TID] = 1;
}

KERNEL(shared_unwritten) {
    __shared__ int tile[64];
    tile[TID] = 1;
    __syncthreads();
    out[TID] = tile[TID + 1];
}

// Races

KERNEL(write_then_read) {
    __shared__ int tile[64];
    tile[TID] = 1;
    out[TID] = tile[63 - TID];
}

KERNEL(read_then_write) {
    __shared__ int tile[64];
    tile[TID] = 1;
    __syncthreads();
    const int sum = tile[0];
    if (TID == 63) tile[0] = sum;
}

__device__ void exchange(int* out, unsigned mask, int distance) {
    __shared__ int tile[64];
    tile[TID] = TID;
    if (mask >> TID % 32 & 1) {
        __syncwarp(mask);
        out[TID] = tile[TID ^ distance];
    }
}
KERNEL(within_warp) { exchange(out, all_lanes, 1); }
KERNEL(beyond_warp) { exchange(out, all_lanes, 32); }
KERNEL(within_half_warp) { exchange(out, 0xffff, 8); }
KERNEL(beyond_half_warp) { exchange(out, 0xffff, 16); }

KERNEL(volatile_reduction) {
    __shared__ volatile int tile[64];
    tile[TID] = tile[TID + 32] = 1;
    __syncthreads();
    for (int step = 16; step > 0; step /= 2) tile[TID] += tile[TID + step];
}

KERNEL(equal_stores) { out[0] = 7; }
KERNEL(unequal_stores) { out[0] = TID; }
KERNEL(equal_stores_in_turn) {
    for (int i = 0; i < 2; ++i) out[TID + i] = 7;
}

KERNEL(last_word) { out[1] = 0x04030201; }

KERNEL(bytes_of_a_word) {
    __shared__ char tile[64];
    tile[TID] = TID;
    __syncthreads();
    ((char*)out)[GID] = tile[TID ^ 1];
}

KERNEL(later_block_writes) {
    if (GID == 0) out[0] = in[0];
    if (GID == gridDim.x * blockDim.x - 1) in[0] = 1;
}

KERNEL(histogram) { atomicAdd(&out[GID % 4], 1); }

KERNEL(uncleared_histogram) {
    __shared__ int bins[4];
    if (TID == 0) bins[0] = 0;
    atomicAdd(&bins[0], 1);
}

KERNEL(unrelated_atomic) {
    atomicAdd(in, 1);
    if (TID == 0) out[0] += 1;
    atomicAdd(in, 1);
}

KERNEL(spin_lock) {
    while (atomicCAS(in, 0, 1) != 0) {}
    __threadfence();
    out[0] += 1;
    __threadfence();
    atomicExch(in, 0);
}

KERNEL(last_block_sums) {
    __shared__ bool last;
    out[1 + GID] = 1;
    __syncthreads();
    if (TID == 0) {
        __threadfence();
        last = atomicAdd(in, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && TID == 1)
        for (int i = 0; i < gridDim.x * blockDim.x; ++i) out[0] += out[1 + i];
}

KERNEL(waits_for_next_block) {
    volatile int* done = in;
    if (blockIdx.x + 1 < gridDim.x)
        while (done[blockIdx.x + 1] == 0) {}
    out[blockIdx.x] = out[blockIdx.x + 1] + 1;
    __threadfence();
    done[blockIdx.x] = 1;
}
