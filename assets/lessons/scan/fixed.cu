// y[t] = x[0] + ... + x[t], within one block.
__global__ void scan(const int* x, int* y) {
    extern __shared__ int sums[];
    int t = threadIdx.x;
    sums[t] = x[t];
    for (int s = 1; s < blockDim.x; s *= 2) {
        __syncthreads();
        int left = t >= s ? sums[t - s] : 0;
        __syncthreads();
        if (t >= s) sums[t] += left;
    }
    y[t] = sums[t];
}
