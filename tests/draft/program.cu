// Kernels that come with a launcher, a launch in main() or a reference, and some that come with none.
#include <math.h>

// No usual block fits it.
__global__ void strips(const float* a, const float* b, float* c, int m, int n, int k) {
    for (int row = blockIdx.y * 5; row < min(m, blockIdx.y * 5 + 5); ++row) {
        int col = blockIdx.x * 24 + threadIdx.x;
        if (col >= n) return;
        float sum = 0;
        for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + col];
        c[row * n + col] = sum + 0 * c[row * n + col];
    }
}

void multiply(int m, int n, int k, const float* a, const float* b, float* c) {
    strips<<<dim3((n + 23) / 24, (m + 4) / 5), 24>>>(a, b, c, m, n, k);
}

__global__ void squash(const float* x, float* y, int n) {
    int i = blockIdx.x * 96 + threadIdx.x;
    if (i < n) y[i] = tanhf(x[i]);
}

__global__ void squash_wrongly(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = tanf(x[i]);
}

void squash_on_cpu(float* y, const float* x, int n) {
    for (int i = 0; i < n; ++i) y[i] = tanhf(x[i]);
}

__global__ void batched_gemm(const float* a, const float* b, float* c, int m, int n, int k, int batches) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int p = 0; p < k; ++p) sum += a[(blockIdx.z * m + row) * k + p] * b[(blockIdx.z * k + p) * n + col];
    c[(blockIdx.z * m + row) * n + col] = sum;
}

__global__ void gemm_from_one(const float* a, const float* b, float* c, int m, int n, int k) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int p = 1; p < k; ++p) sum += a[row * k + p] * b[p * n + col];
    c[row * n + col] = sum;
}

// One small block hides both the half that it drops and the race.
__global__ void total(const float* x, float* sum, int n) {
    __shared__ float part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? x[i] : 0;
    for (int gap = blockDim.x / 4; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap) part[t] += part[t + gap];
    }
    if (t == 0) *sum += part[0];
}

__global__ void gemm_with_relu(const float* a, const float* b, float* c, int m, int n, int k) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + col];
    c[row * n + col] = fmaxf(sum, 0);
}

int main() {
    float *x, *y;
    cudaMalloc(&x, 4000), cudaMalloc(&y, 4000);
    squash<<<11, 96>>>(x, y, 1000);
}
