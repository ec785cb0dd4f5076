// Products of other types and ranks: "half", "bytes" or "batch", then "wrong" for a mistake.
// "pairs" copies vectors.
#include <cuda_fp16.h>
#include <string>

template <typename In, typename Out, typename Sum>
__global__ void product(const In* a, const In* b, Out* c, int m, int n, int k, bool wrong) {
    const int batch = blockIdx.z, row = threadIdx.y, col = threadIdx.x;
    if (row >= m || col >= n) return;
    Sum sum = 0;
    for (int step = 0; step < k; ++step)
        sum += Sum(a[(batch * m + row) * k + step]) * Sum(b[batch * k * n + step * (wrong ? m : n) + col]);
    c[(batch * m + row) * n + col] = sum;
}

__global__ void pairs(const half2* in, half2* out) { out[threadIdx.x] = in[threadIdx.x]; }

template <typename T>
T* filled(int cells) {
    T* memory;
    cudaMallocManaged(&memory, cells * sizeof(T));
    for (int cell = 0; cell < cells; ++cell) memory[cell] = T(rand() % 19 - 9);
    return memory;
}

template <typename In, typename Out, typename Sum>
void multiply(int batches, bool wrong) {
    const int m = 5, n = 6, k = 7;
    const In *a = filled<In>(batches * m * k), *b = filled<In>(batches * k * n);
    Out* c;
    cudaMalloc(&c, batches * m * n * sizeof(Out));
    product<In, Out, Sum><<<dim3(1, 1, batches), dim3(8, 8)>>>(a, b, c, m, n, k, wrong);
    cudaDeviceSynchronize();
}

int main(int count, char** arguments) {
    const std::string scene = arguments[1];
    if (scene == "pairs") pairs<<<1, 8>>>((half2*)filled<half>(16), (half2*)filled<half>(16));
    if (scene == "half") multiply<half, half, float>(1, count > 2);
    if (scene == "bytes") multiply<signed char, int, int>(1, count > 2);
    if (scene == "batch") multiply<float, float, float>(3, count > 2);
}
