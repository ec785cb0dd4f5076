#include "project.h"

// Both files have a kernel of this name.
static __global__ void apply(int* out, int value) { *out = value * 3; }

int second_value(int value) {
    int* out;
    cudaMalloc(&out, sizeof value);
    apply<<<1, 1>>>(out, value);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
