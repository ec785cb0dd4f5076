// Kernels that hold undefined values, which reach no result, address or branch.

// A float4 is stored to a local array, which an optimized build keeps in registers.
__global__ void float4_into_local_array(const float* x, float* y) {
    float scale[1] = {1};
    float held[4];
    *reinterpret_cast<float4*>(held) = reinterpret_cast<const float4*>(x)[threadIdx.x];
    for (int j = 0; j < 4; ++j) y[4 * threadIdx.x + j] = held[j] * scale[0];
}

// A constant index is out of range only in a branch that this instance never takes.
template <int Count>
__global__ void wild_index_in_dead_branch(const float* x, float* y) {
    float cells[Count], other[2];
    for (int j = 0; j < Count; ++j) cells[j] = other[j % 2] = x[threadIdx.x];
    if (Count > 2) y[threadIdx.x] = cells[2]; else y[threadIdx.x] = other[0];
}

// Loads of float4 reach into the pitch padding, which is then left out.
__global__ void float4_into_padding(const float* A, size_t pitch, float* s, int n) {
    const float4* row = (const float4*)((const char*)A + threadIdx.x * pitch);
    float sum = 0;
    for (int j = 0; j < n; j += 4) {
        const float4 v = row[j / 4];
        sum += v.x + (j + 1 < n ? v.y : 0) + (j + 2 < n ? v.z : 0) + (j + 3 < n ? v.w : 0);
    }
    s[threadIdx.x] = sum;
}

struct Tagged {
    char tag;
    float value;
};

// A struct is copied out of shared memory with its unset padding.
__global__ void struct_with_padding(const float* x, float* y) {
    __shared__ Tagged cells[32];
    const int t = threadIdx.x;
    cells[t].tag = 1;
    cells[t].value = x[t];
    __syncthreads();
    const Tagged copy = cells[31 - t];
    y[31 - t] = copy.tag * copy.value;
}

// Only threads whose result is discarded read unset cells of the tiles.
__global__ void unset_cells_discarded(const float* A, const float* B, float* C, int m, int n,
                                      int k) {
    __shared__ float a[8][8], b[8][8];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
    float sum = 0;
    for (int start = 0; start < k; start += 8) {
        if (row < m && start + x < k) a[y][x] = A[row * k + start + x];
        if (column < n && start + y < k) b[y][x] = B[(start + y) * n + column];
        __syncthreads();
        for (int p = 0; p < min(8, k - start); ++p) sum += a[y][p] * b[p][x];
        __syncthreads();
    }
    if (row < m && column < n) C[row * n + column] = sum;
}

// Lanes shuffle from lanes that have left, and drop what they get.
__global__ void ragged_warp_sum(const float* x, float* s, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned present = __ballot_sync(~0u, i < n);
    if (i >= n) return;
    float v = x[i];
    for (int d = 16; d; d /= 2) {
        const float right = __shfl_down_sync(present, v, d);
        if (i + d < n) v += right;
    }
    if (threadIdx.x % 32 == 0) atomicAdd(s, v);
}

// Only lane 0 sets the variable that all lanes pass to the broadcast.
__global__ void broadcast_of_unset(const float* x, const float* v, float* C, int n) {
    float factor;
    if (threadIdx.x == 0) factor = x[blockIdx.x];
    factor = __shfl_sync(~0u, factor, 0);
    if (threadIdx.x < n) C[blockIdx.x * n + threadIdx.x] = factor * v[threadIdx.x];
}

// A prefetch that the last turn skips, and whose variable is still copied.
__global__ void prefetching_row_sums(const float* A, float* s, int n) {
    const float* row = A + threadIdx.x * n;
    float current = row[0], sum = 0;
    for (int k = 0; k < n; ++k) {
        float next;
        if (k + 1 < n) next = row[k + 1];
        sum += current;
        current = next;
    }
    s[threadIdx.x] = sum;
}

// Bytes are packed into a word whose other bytes are unset, and then masked off.
__global__ void partly_set_word(const unsigned char* x, int* y) {
    __shared__ unsigned words[32];
    reinterpret_cast<unsigned char*>(words)[4 * threadIdx.x] = x[threadIdx.x];
    y[threadIdx.x] = words[threadIdx.x] & 0xff;
}
