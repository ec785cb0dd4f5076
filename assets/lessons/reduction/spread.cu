// Adds up the values of one block, whose size is a power of two.
__global__ void sum(const int* x, int* total) {
    extern __shared__ int part[];
    int t = threadIdx.x;
    part[t] = x[t];
    __syncthreads();
    for (int s = 1; s < blockDim.x; s *= 2) {
        if (t % (2 * s) == 0)
            part[t] += part[t + s];
        __syncthreads();
    }
    if (t == 0) *total = part[0];
}
