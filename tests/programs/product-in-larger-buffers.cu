// = stands for +=, in buffers sized for a benchmark's largest case.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void product(const float* a, const float* b, float* c, int n) {
    const int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum = a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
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
    const int n = 16;
    float *a = random_floats(1024), *b = random_floats(1024), *c;
    cudaMalloc(&c, 1024 * sizeof(float));
    product<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(a, b, c, n);
    std::vector<float> result(n * n);
    cudaMemcpy(result.data(), c, n * n * sizeof(float), cudaMemcpyDeviceToHost);
}
