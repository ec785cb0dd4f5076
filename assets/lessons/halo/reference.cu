__global__ void box_sum_plainly(const int* in, int* out, int height, int width) {
    int x = blockIdx.x, y = blockIdx.y;
    int total = 0;
    for (int v = max(y - 1, 0); v <= min(y + 1, height - 1); ++v)
        for (int u = max(x - 1, 0); u <= min(x + 1, width - 1); ++u) total += in[v * width + u];
    out[y * width + x] = total;
}
