constexpr int TILE = 8; // a block writes TILE x TILE cells
constexpr int SIDE = TILE + 2; // and has SIDE x SIDE threads

// Each cell becomes the sum of the 3 x 3 cells around it. Outside the image there are zeros.
__global__ void box_sum(const int* in, int* out, int height, int width) {
    __shared__ int patch[SIDE][SIDE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * TILE + tx - 1;
    int y = blockIdx.y * TILE + ty - 1;
    bool inside = true; // TODO: is (x, y) a cell of the image?
    patch[ty][tx] = inside ? in[y * width + x] : 0;
    __syncthreads();
    if (!inside || tx == 0 || ty == 0 || tx == SIDE - 1 || ty == SIDE - 1) return;
    int total = 0;
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) total += patch[ty + dy][tx + dx];
    out[y * width + x] = total;
}
