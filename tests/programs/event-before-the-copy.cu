// The event that is awaited was recorded before the copy back.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }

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
    float *x = random_floats(n), *y, *result;
    cudaMalloc(&y, n * sizeof(float));
    cudaMallocHost(&result, n * sizeof(float));
    cudaEvent_t done;
    cudaEventCreate(&done);
    twice<<<1, n>>>(x, y);
    cudaEventRecord(done);
    cudaMemcpyAsync(result, y, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaEventSynchronize(done);
    std::printf("%g\n", result[5]);
}
