#include <cstdio>

__global__ void matmul(const float* A, const float* B, float* C, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && col < n)
        for (int k = 0; k < n; k++) C[row * n + col] += A[row * n + k] * B[k * n + col];
}

int main() {
    const int n = 20;
    float *A, *B, *C;
    cudaMallocManaged(&A, n * n * sizeof(float));
    cudaMallocManaged(&B, n * n * sizeof(float));
    cudaMallocManaged(&C, n * n * sizeof(float));
    for (int i = 0; i < n * n; i++) A[i] = i % 7 + 1, B[i] = i % 3 + 1, C[i] = 0;
    matmul<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(A, C, B, n);
    cudaDeviceSynchronize();
    printf("%g\n", C[n * n - 1]);
}
