// The sum is never set to zero.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void product(const float* a, const float* b, float* c, int n) {
    const int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
    float sum;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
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
    const int n = 24;
    float *a = random_floats(n * n), *b = random_floats(n * n), *c;
    cudaMalloc(&c, n * n * sizeof(float));
    product<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(a, b, c, n);
    std::vector<float> result(n * n);
    cudaMemcpy(result.data(), c, n * n * sizeof(float), cudaMemcpyDeviceToHost);
}
