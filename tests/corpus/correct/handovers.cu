// Kernels whose threads hand data to each other, rightly.
#include <cuda/atomic>

using DeviceInt = cuda::atomic_ref<int, cuda::thread_scope_device>;
using BlockInt = cuda::atomic_ref<int, cuda::thread_scope_block>;

// A ticket lock, polled through a volatile pointer, with a fence on each side.
__global__ void ticket_lock_sum(const float* x, float* s, int* lock) {
    if (threadIdx.x != 0) return;
    const int ticket = atomicAdd(&lock[0], 1);
    while (*(volatile int*)&lock[1] != ticket) {
    }
    __threadfence();
    s[0] += x[blockIdx.x];
    __threadfence();
    atomicAdd(&lock[1], 1);
}

// A lock that acquires and releases, with no fence.
__global__ void acquire_lock_sum(const float* x, float* s, int* lock) {
    if (threadIdx.x != 0) return;
    DeviceInt held(*lock);
    while (held.exchange(1, cuda::memory_order_acquire)) {
    }
    s[0] += x[blockIdx.x];
    held.store(0, cuda::memory_order_release);
}

// One thread takes the lock for its whole block, and barriers pass it on.
__global__ void lock_for_the_block(const float* A, float* s, int* lock, int n) {
    if (threadIdx.x == 0) {
        while (atomicCAS(lock, 0, 1)) {
        }
        __threadfence();
    }
    __syncthreads();
    s[threadIdx.x] += A[blockIdx.x * n + threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(lock, 0);
    }
}

// Block 0 publishes a vector behind a flag, and every thread of every block reads it.
__global__ void flag_with_many_readers(const float* v, float* copy, int* flag, float* C, int n) {
    DeviceInt ready(*flag);
    if (blockIdx.x == 0) {
        copy[threadIdx.x] = v[threadIdx.x];
        __syncthreads();
        if (threadIdx.x == 0) ready.store(1, cuda::memory_order_release);
    }
    while (!ready.load(cuda::memory_order_acquire)) {
    }
    C[blockIdx.x * n + n - 1 - threadIdx.x] = copy[n - 1 - threadIdx.x];
}

// One warp feeds another through a shared slot, with flags of block scope.
__global__ void warp_mailbox(const float* x, float* y, int n) {
    __shared__ float slot[32];
    __shared__ int filled, emptied;
    const int lane = threadIdx.x % 32;
    if (threadIdx.x == 0) filled = emptied = 0;
    __syncthreads();
    for (int turn = 0; turn < n / 32; ++turn) {
        const bool producer = threadIdx.x < 32;
        if (producer) {
            while (BlockInt(emptied).load(cuda::memory_order_acquire) != turn) {
            }
            slot[lane] = x[turn * 32 + lane];
        } else {
            while (BlockInt(filled).load(cuda::memory_order_acquire) != turn + 1) {
            }
            y[turn * 32 + 31 - lane] = slot[31 - lane];
        }
        __syncwarp();
        if (lane == 0)
            BlockInt(producer ? filled : emptied).store(turn + 1, cuda::memory_order_release);
    }
}

// Atomics of block scope, on a cell that only this block touches.
__global__ void block_atomic_row_sums(const float* A, float* s, int n) {
    if (threadIdx.x == 0) s[blockIdx.x] = 0;
    __syncthreads();
    for (int k = threadIdx.x; k < n; k += blockDim.x)
        atomicAdd_block(&s[blockIdx.x], A[blockIdx.x * n + k]);
}

// A tree in which the second child to arrive goes on to the parent.
__global__ void climbing_sum(const float* x, float* tree, int* visits, float* s, int n) {
    int node = n + blockIdx.x * blockDim.x + threadIdx.x;
    tree[node] = x[node - n];
    for (node /= 2; node >= 1; node /= 2) {
        if (DeviceInt(visits[node]).fetch_add(1, cuda::memory_order_acq_rel) == 0) return;
        tree[node] = tree[2 * node] + tree[2 * node + 1];
    }
    s[0] = tree[1];
}

// A hash table with linear probing, in which the thread that claims a slot writes its value.
__global__ void hash_insert(const int* keys, int* table, int* squares, int* counts, int slots) {
    const int key = keys[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned at = key * 2654435761u % slots;; at = (at + 1) % slots) {
        const int found = atomicCAS(&table[at], -1, key);
        if (found == -1) squares[at] = key * key;
        if (found == -1 || found == key) {
            atomicAdd(&counts[at], 1);
            return;
        }
    }
}

// A histogram of bytes, gathered in shared memory first.
__global__ void private_histogram(const int* x, int* bins, int n) {
    __shared__ int mine[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) mine[b] = 0;
    __syncthreads();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd_block(&mine[x[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x) atomicAdd(&bins[b], mine[b]);
}

// A scan with decoupled look-back, whose tiles are handed out in order.
__global__ void look_back_scan(const int* x, int* y, int* next, int* state, int* own, int* upto) {
    __shared__ int tile, before;
    const int lane = threadIdx.x;
    if (lane == 0) tile = atomicAdd(next, 1);
    __syncthreads();
    int sum = x[tile * 32 + lane];
    for (int d = 1; d < 32; d *= 2) {
        const int left = __shfl_up_sync(~0u, sum, d);
        if (lane >= d) sum += left;
    }
    if (lane == 31) {
        own[tile] = sum;
        DeviceInt(state[tile]).store(1, cuda::memory_order_release);
        int prefix = 0;
        for (int other = tile - 1, seen = 0; other >= 0 && seen != 2; --other) {
            while (!(seen = DeviceInt(state[other]).load(cuda::memory_order_acquire))) {
            }
            prefix += seen == 2 ? upto[other] : own[other];
        }
        upto[tile] = prefix + sum;
        DeviceInt(state[tile]).store(2, cuda::memory_order_release);
        before = prefix;
    }
    __syncthreads();
    y[tile * 32 + lane] = before + sum;
}

// The reference of the scan.
__global__ void serial_scan(const int* x, int* y, int n) {
    for (int i = 0, sum = 0; i < n; ++i) y[i] = sum += x[i];
}

// The flag and the value share one volatile word, and nothing else is handed over.
__global__ void packed_flag_sum(const float* x, float* s, unsigned long long* l) {
    volatile unsigned long long* f = l;
    unsigned long long v = 0;
    if (blockIdx.x) while (!((v = f[blockIdx.x - 1]) >> 32)) {}
    float a = __uint_as_float(v) + x[blockIdx.x];
    f[blockIdx.x] = 1ull << 32 | __float_as_uint(a);
    if (blockIdx.x == gridDim.x - 1) s[0] += a;
}
