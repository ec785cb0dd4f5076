// The block comes from the occupancy call, for a kernel with launch bounds.
#include <cstdio>
#include <cstdlib>
#include <cuda_profiler_api.h>
#include <vector>

__global__ void __launch_bounds__(256) twice(const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}

float* random_floats(int count) {
    std::vector<float> host(count);
    for (float& v : host) v = rand() % 2000 / 1000.f - 1;
    float* device;
    cudaMalloc(&device, count * sizeof(float));
    cudaMemcpy(device, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

int main() {
    const int n = 1000;
    float *x = random_floats(n), *y;
    cudaMalloc(&y, n * sizeof(float));
    int grid, block;
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice, 0, 0);
    cudaProfilerStart();
    twice<<<(n + block - 1) / block, block>>>(x, y, n);
    cudaProfilerStop();
    std::printf("block %d, %s\n", block, cudaGetErrorName(cudaDeviceSynchronize()));
}
