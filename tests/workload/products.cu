// Host functions that multiply matrices, rightly and wrongly.
#include <cublas_v2.h>
#include <stdexcept>

#include "ways.hpp"

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int step = 0; step < k; ++step) sum += a[row * k + step] * b[step * n + col];
    c[row * n + col] = sum;
}

__global__ void add_term(const float* a, const float* b, float* c, int n, int k) {
    const int row = blockIdx.y, col = blockIdx.x, step = threadIdx.x;
    atomicAdd(&c[row * n + col], a[row * k + step] * b[step * n + col]);
}

__global__ void copy(const float* from, float* to, int cells) {
    const int cell = blockIdx.x * 32 + threadIdx.x;
    if (cell < cells) to[cell] = from[cell];
}

static dim3 grid_for(int m, int n) { return dim3((n + 15) / 16, (m + 15) / 16); }

void on_device(const float* a, const float* b, float* c, int m, int n, int k, int number) {
    const Way way = Way(number);
    const dim3 block(16, 16);
    float* scratch = nullptr;
    switch (way) {
    case Way::right: multiply<<<grid_for(m, n), block>>>(a, b, c, m, n, k); break;
    case Way::grid_rounded_down:
        multiply<<<dim3(n / 16, m / 16), block>>>(a, b, c, m, n, k);
        break;
    case Way::through_scratch:
    case Way::scratch_rounded_down:
        cudaMalloc(&scratch, sizeof(float) * k * n);
        copy<<<(k * n + (way == Way::through_scratch ? 31 : 0)) / 32, 32>>>(b, scratch, k * n);
        multiply<<<grid_for(m, n), block>>>(a, scratch, c, m, n, k);
        cudaFree(scratch);
        break;
    case Way::in_two_halves:
        multiply<<<grid_for(m, n), block>>>(a, b, c, m / 2, n, k);
        multiply<<<grid_for(m, n), block>>>(a + m / 2 * k, b, c + m / 2 * n, m - m / 2, n, k);
        break;
    case Way::second_half_races:
        multiply<<<grid_for(m, n), block>>>(a, b, c, m / 2, n - 1, k);
        multiply<<<grid_for(m, n), dim3(32, 16)>>>(a + m / 2 * k, b, c + m / 2 * n, m - m / 2, n, k);
        break;
    case Way::one_cell_more:
        cudaMalloc(&scratch, sizeof(float) * k * n);
        copy<<<k * n / 32 + 1, 32>>>(b, scratch, k * n + 1);
        multiply<<<grid_for(m, n), block>>>(a, scratch, c, m, n, k);
        copy<<<1, 32>>>(a, scratch, 1);
        break;
    case Way::one_block: multiply<<<1, block>>>(a, b, c, m, n, k); break;
    case Way::cleared_then_added: cudaMemset(c, 0, sizeof(float) * m * n); [[fallthrough]];
    case Way::added_uncleared: add_term<<<dim3(n, m), k>>>(a, b, c, n, k); break;
    case Way::by_cublas: {
        const float one = 1, zero = 0;
        cublasHandle_t handle;
        cublasCreate(&handle);
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
        cublasDestroy(handle);
        break;
    }
    case Way::throws: throw std::runtime_error("no luck");
    case Way::dereferences: c[0] = a[0]; break;
    default: break;
    }
}

void on_host(float* a, const float* b, float* c, int m, int n, int k, int number) {
    const Way way = Way(number);
    if (way == Way::idle_kernel) copy<<<1, 1>>>(nullptr, nullptr, 0);
    if (way == Way::on_the_host || way == Way::idle_kernel) {
        for (int cell = 0; cell < m * n; ++cell) {
            c[cell] = 0;
            for (int step = 0; step < k; ++step)
                c[cell] += a[cell / n * k + step] * b[step * n + cell % n];
        }
        return;
    }
    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, sizeof(float) * m * k);
    cudaMalloc(&d_b, sizeof(float) * k * n);
    cudaMalloc(&d_c, sizeof(float) * m * n);
    cudaMemcpy(d_a, a, sizeof(float) * m * k, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof(float) * k * n, cudaMemcpyHostToDevice);
    const bool own = way == Way::copied_back_short || way == Way::input_changed;
    on_device(d_a, d_b, d_c, m, n, k, int(own ? Way::right : way));
    const int rows = way == Way::copied_back_short ? m - 1 : m;
    cudaMemcpy(c, d_c, sizeof(float) * rows * n, cudaMemcpyDeviceToHost);
    if (way == Way::input_changed) a[3] = 7;
    for (float* memory : {d_a, d_b, d_c}) cudaFree(memory);
}

int main() { return 1; } // a file may have one, and it is not run
