// x + Ax is one word away from y + Ax, and no mistake.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void k(const float* a, const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s = 0;
    for (int j = 0; j < n; ++j) s += a[i * n + j] * x[j];
    y[i] = x[i] + s;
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
    const int n = 64;
    float* a = random_floats(n*n);
    float* x = random_floats(n);
    float* y = random_floats(n);
    k<<<2, 32>>>(a, x, y, n);
    cudaDeviceSynchronize();
}
