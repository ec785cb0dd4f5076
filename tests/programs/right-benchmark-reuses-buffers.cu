// Two kernels are timed at growing sizes, in buffers that are never cleared.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void naive(const float* a, const float* b, float* c, int n) {
    const int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
    const int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x * 8 + threadIdx.x;
    __shared__ float as[8][8], bs[8][8];
    const int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 8) {
        as[y][x] = a[row * n + start + x];
        bs[y][x] = b[(start + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 8; ++k) sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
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
    float *a = random_floats(1024), *b = random_floats(1024), *c = random_floats(1024), time;
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    for (int n = 8; n <= 32; n += 8)
        for (auto kernel : {naive, tiled}) {
            cudaEventRecord(start);
            for (int turn = 0; turn < 2; ++turn)
                kernel<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(a, b, c, n);
            cudaEventRecord(stop);
            cudaEventSynchronize(stop);
            cudaEventElapsedTime(&time, start, stop);
        }
}
