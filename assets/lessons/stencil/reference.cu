__global__ void stencil_plainly(const int* in, int* out, int depth, int height, int width) {
    int x = blockIdx.x, y = blockIdx.y, z = blockIdx.z;
    auto at = [&](int dz, int dy, int dx) { return in[((z + dz) * height + y + dy) * width + x + dx]; };
    bool inner = x > 0 && x < width - 1 && y > 0 && y < height - 1 && z > 0 && z < depth - 1;
    int total = at(0, 0, 0);
    for (int d = -1; inner && d <= 1; d += 2) total += at(d, 0, 0) + at(0, d, 0) + at(0, 0, d);
    out[(z * height + y) * width + x] = total;
}
