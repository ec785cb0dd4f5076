// A grid-stride loop steps twice too far, and leaves half of y as it was.
#include <cstdio>

__global__ void add(int n, const float* x, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += 2 * blockDim.x * gridDim.x)
        y[i] = x[i] + y[i];
}

int main() {
    const int n = 4096;
    float *x, *y;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    for (int i = 0; i < n; ++i) x[i] = 1, y[i] = 2;
    add<<<2, 256>>>(n, x, y);
    cudaDeviceSynchronize();
}
