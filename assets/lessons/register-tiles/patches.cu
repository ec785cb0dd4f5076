constexpr int PATCH = 4; // each thread computes PATCH x PATCH cells of c

__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * PATCH;
    int col = (blockIdx.x * blockDim.x + threadIdx.x) * PATCH;
    if (row >= m || col >= n) return;
    float sums[PATCH][PATCH] = {};
    for (int p = 0; p < k; ++p) {
        float left[PATCH], top[PATCH];
        for (int i = 0; i < PATCH; ++i) left[i] = row + i < m ? a[(row + i) * k + p] : 0;
        for (int j = 0; j < PATCH; ++j) top[j] = col + j < n ? b[p * n + col + j] : 0;
        for (int i = 0; i < PATCH; ++i)
            for (int j = 0; j < PATCH; ++j) sums[i][j] += left[i] * top[j];
    }
    for (int i = 0; i < PATCH; ++i)
        for (int j = 0; j < PATCH; ++j)
            if (row + i < m && col + j < n) c[(row + i) * n + col + j] = sums[i][j];
}
