// Kernels in which an undefined value reaches a result, an address or a branch.

// The sum takes in shuffles from lanes that have left.
__global__ void shuffles_from_exited_lanes(const float* x, float* s, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = x[i];
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0) atomicAdd(s, v);
}

// The greatest value of each row starts from nothing.
__global__ void compares_with_unset(const float* A, float* s, int n) {
    float best;
    for (int k = 0; k < n; ++k)
        if (A[threadIdx.x * n + k] > best) best = A[threadIdx.x * n + k];
    s[threadIdx.x] = best;
}

// The index is set only where the value is positive.
__global__ void indexes_with_unset(const float* x, float* y) {
    int from;
    if (x[threadIdx.x] > 0) from = threadIdx.x;
    y[threadIdx.x] = x[from & 31];
}

// Unset shared cells are multiplied by zero, which does not clear a NaN.
__global__ void masks_unset_by_product(const float* x, float* s, int n) {
    __shared__ float tile[32];
    if (threadIdx.x < n) tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; ++k) sum += tile[k] * (k < n);
    if (threadIdx.x == 0) s[0] = sum;
}

// Loads of float4 reach into the pitch padding, which goes into the sum.
__global__ void sums_the_padding(const float* A, size_t pitch, float* s, int n) {
    const float4* row = (const float4*)((const char*)A + threadIdx.x * pitch);
    float sum = 0;
    for (int j = 0; j < n; j += 4) sum += row[j / 4].x + row[j / 4].y + row[j / 4].z + row[j / 4].w;
    s[threadIdx.x] = sum;
}
