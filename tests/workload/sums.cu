// Kernels that sum the rows of a matrix, and references for them.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "ways.hpp"

/// A block for each row, whose 32 threads take turns along it.
template <typename T, typename Sum = float>
__global__ void sum_rows(const T* x, T* y, int n, int number) {
    const Way way = Way(number);
    __shared__ Sum total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    Sum sum = 0;
    for (int at = threadIdx.x; at < n; at += 32) {
        const Sum term = x[blockIdx.x * n + (way == Way::backwards ? n - 1 - at : at)];
        if (way == Way::by_atomics) {
            atomicAdd(&total, term);
            continue;
        }
        if (way != Way::term_dropped || at != n / 2) sum += term;
        if (way == Way::term_doubled && at == n / 2) sum += term;
    }
    atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0) y[blockIdx.x] = total;
}

template <typename T>
void sum_on_host(const T* x, T* y, int m, int n, int number) {
    const Way way = Way(number);
    if (way == Way::reads_before_the_start || way == Way::reads_past_the_end)
        printf("%f", float(x[way == Way::reads_past_the_end ? m * n : -1]));
    if (way == Way::crashes) *static_cast<volatile int*>(nullptr) = 1;
    for (volatile bool endless = way == Way::never_ends; endless;) {
    }
    for (int row = way == Way::lower_half_only ? m / 2 : 0; row < m; ++row) {
        double exact = 0;
        float sum = way == Way::adds_to_junk ? float(y[row]) : 0;
        for (int at = 0; at < n; ++at) {
            sum += float(x[row * n + at]);
            exact += float(x[row * n + at]);
        }
        y[row] = way == Way::in_doubles ? float(exact) : sum;
    }
}

__global__ void sum_serially(float* x, float* y, int n, int number) {
    const Way way = Way(number);
    float sum = 0;
    for (int at = 0; at < n + (way == Way::reads_past_the_end); ++at) sum += x[blockIdx.x * n + at];
    for (volatile bool endless = way == Way::never_ends; endless;) {
    }
    if (way == Way::input_changed) x[blockIdx.x * n] = 0;
    y[blockIdx.x] = sum;
}

template <typename T>
__global__ void next(const T* x, T* y, int by) {
    y[threadIdx.x] = x[threadIdx.x] + T(by);
}

__global__ void extremes(const float* x, float* least, float* most, int n, int number) {
    least[blockIdx.x] = most[blockIdx.x] = x[blockIdx.x * n];
    for (int at = 1; at < n; ++at) {
        least[blockIdx.x] = fminf(least[blockIdx.x], x[blockIdx.x * n + at]);
        if (Way(number) == Way::right) most[blockIdx.x] = fmaxf(most[blockIdx.x], x[blockIdx.x * n + at]);
    }
}
