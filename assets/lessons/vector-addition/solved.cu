// c[i] = a[i] + b[i], for any n, with a grid that may be far too small.
__global__ void add(const int* a, const int* b, int* c, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int step = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += step) c[i] = a[i] + b[i];
}
