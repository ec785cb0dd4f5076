// A product of 4 by 4 matrices, in buffers that have room for two of them.
#include <cublas_v2.h>
#include <cstdlib>

int main() {
    float *matrices[3], one = 1, zero = 0;
    for (float*& cells : matrices) {
        cudaMallocManaged(&cells, 32 * sizeof(float));
        for (int i = 0; i < 32; ++i) cells[i] = rand() % 7;
    }
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, matrices[0], 4, matrices[1], 4, &zero,
                matrices[2], 4);
    cudaDeviceSynchronize();
}
