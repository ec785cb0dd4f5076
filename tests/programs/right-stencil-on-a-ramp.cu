// On this input the stencil equals a copy, which it must not be taken for.
#include <cstdio>

__global__ void smooth(const float* a, float* b, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}

int main() {
    const int n = 200;
    float *a, *b;
    cudaMallocManaged(&a, n * sizeof(float));
    cudaMallocManaged(&b, n * sizeof(float));
    for (int i = 0; i < n; ++i) a[i] = i;
    smooth<<<2, 128>>>(a, b, n);
    cudaDeviceSynchronize();
    std::printf("b[5] = %g\n", b[5]);
}
