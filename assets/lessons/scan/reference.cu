__global__ void scan_plainly(const int* x, int* y, int n) {
    int total = 0;
    for (int i = 0; i < n; ++i) y[i] = total += x[i];
}
