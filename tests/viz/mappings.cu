// Stores each thread's number in the cells that it takes, in whichever way the arguments say.
__global__ void take(int* out, int slices, int rows, int columns, int halo, int patch, int way) {
    const bool turned = way & 1, backwards = way & 2, interleaved = way & 4, flat = way & 8, mirrored = way & 16;
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const int threads = blockDim.x * blockDim.y;
    const int thread = block * threads + threadIdx.y * blockDim.x + threadIdx.x;
    if (flat) {
        const int all = gridDim.x * gridDim.y * gridDim.z * threads;
        for (int cell = thread; cell < slices * rows * columns; cell += all) out[cell] = thread;
        return;
    }
    const int width = blockDim.x - 2 * halo, height = blockDim.y - 2 * halo;
    const int tx = (mirrored ? blockDim.x - 1 - threadIdx.x : threadIdx.x) - halo, ty = threadIdx.y - halo;
    if (tx < 0 || ty < 0 || tx >= width || ty >= height) return;
    const int bx = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    for (int i = 0; i < patch; ++i)
        for (int j = 0; j < patch; ++j) {
            const int x = bx * width * patch + (interleaved ? j * width + tx : tx * patch + j);
            const int y = blockIdx.y * height * patch + (interleaved ? i * height + ty : ty * patch + i);
            const int row = turned ? x : y, column = turned ? y : x;
            if (row < rows && column < columns) out[(blockIdx.z * rows + row) * columns + column] = thread;
        }
}
