// Small kernels that each try one rule of the recorder. probes.hpp says what they must be found to do.
#include <cassert>
#include <cstdint>
#include <cstdio>

#define ID (blockIdx.x * blockDim.x + threadIdx.x)

// Handovers through atomics.

__device__ int lock;
__global__ void spin_lock(int* c) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    c[0] += 1;
    __threadfence();
    atomicExch(&lock, 0);
}

__device__ unsigned tickets;
__global__ void last_block(int* c) {
    __shared__ bool last;
    c[1 + ID] = ID;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (!last) return;
    for (int at = threadIdx.x; at < gridDim.x * blockDim.x; at += blockDim.x) atomicAdd(c, c[1 + at]);
    if (threadIdx.x == 0) tickets = 0;
}

__device__ volatile int ready;
__global__ void flag(int* c) {
    if (threadIdx.x == 0) {
        c[0] = 7;
        __threadfence();
        ready = 1;
    } else if (threadIdx.x == 32) {
        while (ready == 0) {}
        c[1] = c[0];
    }
}

// The lanes in `mask` of one warp hand their cells to those of the next, through their first lanes.
__global__ void warp_flag(int* c, unsigned mask, int lanes) {
    const int lane = threadIdx.x % 32;
    const bool meets = (mask >> lane & 1) != 0;
    if (threadIdx.x < 32) {
        if (lane < lanes) c[lane] = 7;
        if (meets) __syncwarp(mask);
        if (lane == 0) __threadfence(), ready = 1;
    } else {
        while (lane == 0 && ready == 0) {}
        if (meets) __syncwarp(mask);
        if (meets) c[32 + lane] = c[lanes - 1];
    }
}

// The last warp to come learns so from a shuffle, and reads what the first lanes of all have stored.
__global__ void last_warp(int* c) {
    const int lane = threadIdx.x % 32, warps = blockDim.x / 32;
    unsigned ticket = 0;
    if (lane == 0) {
        c[threadIdx.x / 32] = 7;
        __threadfence();
        ticket = atomicInc(&tickets, warps - 1);
    }
    if (__shfl_sync(~0u, ticket, 0) == warps - 1 && lane < warps) c[32 + lane] = c[lane];
}

__global__ void unrelated_atomic(int* c) {
    atomicAdd(&c[1], 1);
    if (threadIdx.x == 0) c[0] = blockIdx.x;
    atomicAdd(&c[1], 1);
}

__global__ void cleared_by_one(int* c) {
    if (ID == 0) c[0] = 0;
    __syncthreads();
    atomicAdd(c, 1);
}

// Races, and what only looks like one.

__global__ void read_by_all(int* c) {
    const int first = c[0];
    __syncthreads();
    if (ID == gridDim.x * blockDim.x - 1) c[0] = first + 1;
}

__global__ void exchange_in_block(int* c) {
    c[ID] = ID;
    __syncthreads();
    const int other = c[ID ^ 33];
    __syncthreads();
    c[ID] = other;
}

__global__ void bytes(int* c, int sharing) { reinterpret_cast<char*>(c)[ID / sharing] = ID; }

__global__ void halves(int* c, int sharing) { reinterpret_cast<short*>(c)[ID / sharing] = ID; }

__global__ void shared_halves(int* c, int sharing) {
    __shared__ short slots[64];
    slots[threadIdx.x / sharing] = threadIdx.x;
    slots[threadIdx.x / sharing] += 1;
    __syncthreads();
    c[ID] = reinterpret_cast<int*>(slots)[threadIdx.x / sharing / 2];
}

// The last number is half inside.
__global__ void straddles(float* a) {
    const long long pair = reinterpret_cast<long long*>(a)[ID];
    reinterpret_cast<long long*>(a)[ID] = pair + 1;
}

__global__ void shared_bytes(int* c) {
    __shared__ signed char small[64];
    __shared__ unsigned short wide[64];
    small[threadIdx.x] = -threadIdx.x;
    wide[threadIdx.x] = 65535 - threadIdx.x;
    __syncthreads();
    c[ID] = small[63 - threadIdx.x] * 100000 + wide[63 - threadIdx.x];
}

__global__ void equal_values(int* c, bool synced) {
    c[0] = 5;
    if (synced) __syncwarp();
    c[1 + threadIdx.x] = c[0];
}

__global__ void halves_disagree(int* c) {
    if (threadIdx.x < 16) c[0] = 1;
    else c[0] = 2;
}

__global__ void warp_sum(int* c, bool synced) {
    __shared__ volatile int sums[32];
    sums[threadIdx.x] = threadIdx.x;
    for (int half = 16; half > 0; half /= 2) {
        if (synced) __syncwarp();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) c[blockIdx.x] = sums[0];
}

__global__ void half_warps(int* c, int partner) {
    __shared__ int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    __syncwarp(threadIdx.x < 16 ? 0xFFFF : 0xFFFF0000);
    c[ID] = cells[threadIdx.x ^ partner];
}

// Each eighth of a warp sums by itself, after only some of its lanes have taken a detour.
__global__ void eighths_apart(int* c) {
    for (int turn = 0; turn < 10; ++turn) {
        int value = (ID * 7 + turn) * 2654435761u >> 20;
        if (value % 3 == 0) atomicAdd(c, 1);
        for (int distance = 4; distance > 0; distance /= 2)
            value += __shfl_down_sync(0xFFu << (threadIdx.x & 24), value, distance, 8);
        if (threadIdx.x % 8 == 0) atomicAdd(c + 1, value);
    }
}

__global__ void late_block_races(int* c) {
    __shared__ int cells[64];
    cells[threadIdx.x] = ID;
    if (blockIdx.x != gridDim.x - 1) __syncthreads();
    if (cells[63 - threadIdx.x] < 0) c[0] = 0;
}

__global__ void histogram(int* c) {
    __shared__ int bins[8];
    if (threadIdx.x < 8) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[ID * 7 % 8], 1);
    __syncthreads();
    if (threadIdx.x < 8) atomicAdd(&c[threadIdx.x], bins[threadIdx.x]);
}

// Barriers.

__global__ void two_barriers(int* c) {
    if (threadIdx.x % 3 == 0) __syncthreads();
    else __syncthreads();
    c[ID] = 1;
}

__global__ void some_leave(int* c, int read) {
    __shared__ int cells[64];
    if (threadIdx.x < 40) {
        cells[threadIdx.x] = 1;
        __syncthreads();
        c[ID] = cells[read];
    }
    c[256 + ID] = 2;
}

__global__ void votes(int* c) {
    c[ID] = __syncthreads_count(threadIdx.x % 3 == 0) + 100 * !!__syncthreads_and(threadIdx.x < 60) +
            1000 * !!__syncthreads_or(threadIdx.x == 5) + __shfl_xor_sync(~0U, ID, 3) * 10000 +
            __popc(__ballot_sync(~0U, threadIdx.x % 2));
}

// Memory of every kind.

__global__ void local_overrun(int* c, int at) {
    int own[5];
    for (int each = 0; each < 5; ++each) own[each] = each + ID;
    own[at] = 9;
    c[ID] = own[at] + own[threadIdx.x % 5];
}

__device__ int table[4] = {1, 2, 3, 4};
__constant__ double weights[3] = {0.5, 0.25, 0.125};
__global__ void module_variables(int* c, int count) {
    c[ID] = table[ID % count] + 64 * weights[ID % 3];
}

__global__ void wild(int* c) {
    int* nowhere = reinterpret_cast<int*>(16 * threadIdx.x);
    *nowhere = 1;
    c[ID] = *nowhere + atomicAdd(nowhere, 1) + c[-1 - static_cast<int>(ID)];
}

__global__ void pointer_from_memory(int* c, float* a, int which) {
    char* const pointers[2] = {reinterpret_cast<char*>(c), reinterpret_cast<char*>(a)};
    pointers[which][ID] = 3;
}

__global__ void vectors(float* a, int* c, int shift) {
    const float4 four = *reinterpret_cast<const float4*>(a + 4 * ID + shift);
    const int2 two = {static_cast<int>(100 * (four.x + four.y)), static_cast<int>(100 * four.z * four.w)};
    reinterpret_cast<int2*>(c)[ID] = two;
}

__global__ void unwritten_shared(int* c) {
    __shared__ int cells[64];
    if (threadIdx.x % 2 == 0) cells[threadIdx.x] = 1;
    __syncthreads();
    c[ID] = cells[63 - threadIdx.x];
}

__global__ void all_shared(int* c) {
    __shared__ double cells[6144];
    for (int at = threadIdx.x; at < 6144; at += blockDim.x) cells[at] = at;
    __syncthreads();
    cells[threadIdx.x] += cells[6143 - threadIdx.x];
    c[ID] = cells[threadIdx.x];
}

#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
                     each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define EIGHTY(each) TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) \
                     TEN(each, 5) TEN(each, 6) TEN(each, 7) TEN(each, 8)
#define DECLARE(n) float value##n = n;
#define UPDATE(n) value##n = value##n * factor + n;
#define ADD(n) +value##n
__global__ void many_registers(float* a, int* c) {
    EIGHTY(DECLARE)
    for (int turn = 0; turn < 3; ++turn) {
        const float factor = a[(ID + turn) % 64];
        EIGHTY(UPDATE)
    }
    c[ID] = __float_as_int(0 EIGHTY(ADD));
}

// Calls.

__global__ void asserts(int* c) {
    assert(threadIdx.x % 8 != 5);
    c[ID] = 1;
}

__global__ void prints(int* c) {
    for (int line = 0; line < 2; ++line)
        c[ID] = printf("%s %d of %.2f%%\n", line == 0 ? "first" : "second", ID, 0.5 * ID);
}

__device__ int sum_to(int n) { return n == 0 ? 0 : n + sum_to(n - 1); }
__global__ void recursive(int* c, int depth) { c[ID] = sum_to(ID % 7 + depth); }

// Kernels that never end.

__global__ void endless(float* a, int* c, int stride) {
    float sum = 0;
    for (int at = 0; at != -1; at += stride) sum += a[at];
    c[0] = sum;
}

__global__ void endless_barriers(int* c, int stride) {
    __shared__ int cells[256];
    for (int at = 0; at < 1; at += stride) {
        cells[threadIdx.x] = at;
        __syncthreads();
        cells[255 - threadIdx.x] += 1;
        __syncthreads();
    }
}

__global__ void lock_never_freed() {
    while (atomicCAS(&lock, 0, 1) != 0) {}
}

__global__ void lanes_deadlock(int* c) {
    if (threadIdx.x % 32 < 16 && __shfl_sync(~0U, 1, 0) == 2) c[0] = 1;
    __syncthreads();
}

// What the recorder cannot follow.

__global__ void part_barrier() { asm volatile("bar.arrive 1, 64;"); }

// Accesses that a thread repeats.

__global__ void sums_in_place(int* c, int turns, int mask) {
    for (int turn = 0; turn < turns; ++turn) c[ID & mask] += turn;
}

__global__ void sums_pairs_in_place(int* c) {
    int2* pair = reinterpret_cast<int2*>(c) + ID;
    for (int turn = 0; turn < 20; ++turn) {
        const int2 old = *pair;
        *pair = make_int2(old.y + turn, old.x + 1);
    }
}

// Only the stores after the barrier can race with the loads.
__global__ void stores_again(int* c, int turns) {
    for (int turn = 0; turn <= 5; ++turn) {
        if (turn == 5) __syncthreads();
        if (turn < turns) c[ID] = 1;
    }
    c[1024 + ID] = c[ID ^ 32];
}

// Loops with constant bounds, which an engine may unroll.

__global__ void leaves_turns(int* c, int stop) {
    int part[6], turn = 0;
    do part[turn] = ID * turn; while (++turn < 6);
    for (int i = 5; i >= 0; --i) {
        if (i == ID % 7) continue;
        for (int j = 1; j < 20; j *= 3) {
            if (i + j == stop + ID % 3) break;
            part[i] += part[j % 6] / (i + 1) + (j >> 1);
        }
        if (part[i] % 11 == 3) c[ID] = i;
        if (part[i] % 13 == 5) return;
    }
    c[1024 + ID] = part[0] - part[5];
}

template <int filled, int summed>
__global__ void sums_array(int* c, int from) {
    int part[4], sum = 0;
    for (int i = 0; i < filled; ++i)
        if (ID >= from) part[i] = c[ID + i];
    for (int i = 0; i < summed; ++i) sum += part[i];
    c[1024 + ID] = sum;
}

template <int filled, int summed>
__global__ void sums_whole_array(int* c) {
    int part[4], sum = 0;
    for (int i = 0; i < filled; ++i) part[i] = c[ID + i];
    for (int i = 0; i < summed; ++i) sum += part[i];
    c[1024 + ID] = sum;
}

// Odd threads wait in the first turn and even ones in the second, but at the one barrier.
__global__ void waits_in_turns(int* c) {
    for (int turn = 0; turn < 2; ++turn)
        if (turn != threadIdx.x % 2) __syncthreads();
    c[ID] = 1;
}

// The host takes the pointer for one into `c`, and so the phase for one without shared stores.
__global__ void stores_in_disguise(int* c, int reach) {
    __shared__ int cells[64];
    __shared__ int* volatile hidden;
    cells[threadIdx.x] = 1;
    if (threadIdx.x == 0) hidden = cells;
    __syncthreads();
    int* const to = reach < 0 ? c : hidden;
    to[threadIdx.x] = 2;
    c[ID] = cells[threadIdx.x ^ reach];
}

// To try each of these loops in each turn of the others would take minutes.
__global__ void nests_long_loops(int* c, int n) {
    int sum = 0;
    for (int i = 0; i < 100; ++i) {
        if (i >= n) break;
        for (int j = 0; j < 100; ++j) {
            if (j >= n) break;
            for (int k = 0; k < 100; ++k) {
                if (k >= n) break;
                for (int l = 0; l < 100; ++l) {
                    if (l >= n) break;
                    sum += i + j + k + l;
                }
            }
        }
    }
    c[threadIdx.x] = sum;
}
