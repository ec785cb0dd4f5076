// Kernels that repeat themselves, which the CPU engine has shortcuts for.
#include "indices.cuh"

__global__ void digests(int* out, int* in) {
    out[(blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] =
        digest_of_indices(threadIdx.x, threadIdx.y, blockIdx.x, in);
}

__global__ void walks_off(int* out, int* in) {
    for (int turn = 0; turn < 70; ++turn) out[threadIdx.x] += in[turn * 60 + threadIdx.x];
}

__global__ void sums_in_place(int* out, int* in) {
    if (threadIdx.x < in[0])
        for (int turn = 0; turn < in[1]; ++turn) out[blockIdx.x * blockDim.x + threadIdx.x] += turn;
}

// Its last turn reads a neighbour's cell, with a barrier before it or without.
__global__ void peeks_late(int* out, int* in) {
    for (int turn = 0; turn < 20; ++turn) {
        if (turn == 19 && in[0] != 0) __syncthreads();
        const int old = out[threadIdx.x ^ (turn / 19 * 32)];
        if (turn < 19) out[threadIdx.x] = old + 1;
    }
}

// The same stores on both sides of a barrier. Only the later ones race with the loads.
__global__ void stores_again(int* out, int* in) {
    for (int turn = 0; turn < 6; ++turn) {
        if (turn == 5) __syncthreads();
        out[threadIdx.x] = turn;
    }
    in[threadIdx.x] = out[threadIdx.x ^ 32];
}

__global__ void stores_atomically(int* out, int* in) {
    for (int turn = 0; turn < 5; ++turn) asm volatile("st.relaxed.gpu.u32 [%0], 7;" ::"l"(out));
}
