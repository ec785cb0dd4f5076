__global__ void count_plainly(const int* values, int* bins, int n) {
    for (int bin = 0; bin < 8; ++bin)
        for (int i = 0; i < n; ++i) bins[bin] += values[i] == bin;
}
