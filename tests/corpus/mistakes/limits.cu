// Kernels that are wrong about the device, or in a sum too long for a plain bound to tell.

// Stores zero as the sum.
__global__ void adds_nothing(const float* x, float* s) { s[0] = 0; }

// A long sum that leaves out its last term.
__global__ void drops_the_last_term(const float* x, float* s, int n) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n - 1; i += gridDim.x * blockDim.x)
        sum += x[i];
    atomicAdd(s, sum);
}

// A relu, launched on a grid that is rounded down.
__global__ void relu(const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fmaxf(x[i], 0);
}

__device__ void clear(float* cells, int count) {
    for (int j = 0; j < count; ++j) cells[j] = 0;
}

// One local array is overrun into the next, in a function that sees only a pointer.
__global__ void overruns_into_next_array(const float* x, float* y) {
    float few[2], many[16];
    clear(few, 8);
    clear(many, 16);
    y[threadIdx.x] = x[threadIdx.x] + few[0] + many[3];
}

// A local array is read one cell before its start, where another lies.
__global__ void reads_before_local_array(const float* x, float* y) {
    float first[4], second[4];
    clear(first, 4);
    clear(second, 4);
    y[threadIdx.x] = x[threadIdx.x] + first[0] + second[int(threadIdx.x % 4) - 1];
}

// Indices count from one, so the last is a constant that lands in the next array.
__global__ void counts_local_array_from_one(const float* x, float* y) {
    float first[4], second[4];
    clear(first, 4);
    clear(second, 4);
    y[threadIdx.x] = x[threadIdx.x] + first[1] + first[2] + first[3] + first[4];
}

// A constant index that comes from a template and a macro lands in a struct.
#define LAST(array) array[Count]
template <int Count>
__global__ void writes_past_local_array(const float* x, float* y) {
    float cells[Count];
    struct { float low, high; } range;
    clear(cells, Count);
    clear(&range.low, 1);
    LAST(cells) = 0;
    y[threadIdx.x] = x[threadIdx.x] + cells[0] + range.low;
}

// The mistake is in the branch that a recent GPU compiles.
__global__ void errs_in_newer_branch(const float* x, float* y) {
#if __CUDA_ARCH__ >= 800
    y[threadIdx.x] = x[threadIdx.x / 2];
#else
    y[threadIdx.x] = x[threadIdx.x];
#endif
}

// An 8 by 8 tile in each thread takes more registers than a block of 1,024 may have.
__global__ void needs_too_many_registers(const float* A, const float* B, float* C, int n, int k) {
    const int row = threadIdx.y * 8, column = threadIdx.x * 8;
    float sums[8][8] = {};
    for (int p = 0; p < k; ++p)
#pragma unroll
        for (int i = 0; i < 64; ++i)
            sums[i / 8][i % 8] += A[(row + i / 8) * k + p] * B[p * n + column + i % 8];
#pragma unroll
    for (int i = 0; i < 64; ++i) C[(row + i / 8) * n + column + i % 8] = sums[i / 8][i % 8];
}

// skip is never set to false.
__global__ void sets_flag_only_one_way(const float* x, float* y) {
    bool skip;
    if (x[threadIdx.x] > 5) skip = true;
    y[threadIdx.x] = skip ? 0 : x[threadIdx.x];
}

// found is never cleared.
__global__ void never_clears_shared_flag(const float* x, float* y) {
    __shared__ int found;
    if (x[threadIdx.x] > 5) found = 1;
    __syncthreads();
    if (found == 1) y[threadIdx.x] = 0;
    else y[threadIdx.x] = x[threadIdx.x];
}
