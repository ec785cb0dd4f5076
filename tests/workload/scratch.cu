// A maximum that the host finishes, from scratch memory with room for more blocks than there are.
__global__ void row_maxima(const float* x, float* maxima, int n) {
    float most = x[blockIdx.x * n];
    for (int at = 1; at < n; ++at) most = fmaxf(most, x[blockIdx.x * n + at]);
    maxima[blockIdx.x] = most;
}

void maximum(const float* x, float* y, int m, int n, int taken) {
    float *scratch, maxima[16];
    cudaMalloc(&scratch, sizeof maxima);
    row_maxima<<<m, 1>>>(x, scratch, n);
    cudaMemcpy(maxima, scratch, sizeof maxima, cudaMemcpyDeviceToHost);
    float most = maxima[0];
    for (int at = 1; at < taken; ++at) most = fmaxf(most, maxima[at]);
    cudaMemcpy(y, &most, sizeof most, cudaMemcpyHostToDevice);
    cudaFree(scratch);
}

void maximum_on_host(const float* x, float* y, int m, int n, int) {
    *y = x[0];
    for (int at = 1; at < m * n; ++at) *y = fmaxf(*y, x[at]);
}
