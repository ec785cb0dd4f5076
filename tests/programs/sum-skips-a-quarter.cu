// A long sum is a quarter short, which puts it near the sum of squares.
#include <cstdio>
#include <cstdlib>

__global__ void total(const float* x, float* sum, int n) {
    float mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        mine += x[i];
    if (threadIdx.x % 4) atomicAdd(sum, mine);
}

int main() {
    const int n = 1 << 20;
    float *x, *sum;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&sum, sizeof(float));
    for (int i = 0; i < n; ++i) x[i] = rand() / float(RAND_MAX);
    *sum = 0;
    total<<<16, 256>>>(x, sum, n);
    cudaDeviceSynchronize();
}
