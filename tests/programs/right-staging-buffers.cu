// Two pinned buffers take turns, and each is refilled once its copy has ended.
#include <cstdio>

__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }

int main() {
    const int n = 64, chunks = 6;
    const size_t bytes = n * sizeof(float);
    float *staging[2], *x[2], *y[2], *result;
    cudaStream_t streams[2];
    cudaEvent_t copied[2];
    cudaMallocHost(&result, chunks * bytes);
    for (int s = 0; s < 2; ++s) {
        cudaMallocHost(&staging[s], bytes);
        cudaMalloc(&x[s], bytes);
        cudaMalloc(&y[s], bytes);
        cudaStreamCreate(&streams[s]);
        cudaEventCreate(&copied[s]);
    }
    for (int chunk = 0; chunk < chunks; ++chunk) {
        const int s = chunk % 2;
        if (chunk >= 2) cudaEventSynchronize(copied[s]);
        for (int i = 0; i < n; ++i) staging[s][i] = chunk * n + i;
        cudaMemcpyAsync(x[s], staging[s], bytes, cudaMemcpyHostToDevice, streams[s]);
        cudaEventRecord(copied[s], streams[s]);
        twice<<<1, n, 0, streams[s]>>>(x[s], y[s]);
        cudaMemcpyAsync(result + chunk * n, y[s], bytes, cudaMemcpyDeviceToHost, streams[s]);
    }
    for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
    std::printf("last %g\n", result[chunks * n - 1]);
}
