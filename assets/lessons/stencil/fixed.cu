// Each inner cell becomes the sum of itself and its six neighbours. The faces are copied.
__global__ void stencil(const int* in, int* out, int depth, int height, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    int plane = height * width;
    int i = (z * height + y) * width + x;
    int total = in[i];
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1 && z > 0 && z < depth - 1)
        total += in[i - 1] + in[i + 1] + in[i - width] + in[i + width] + in[i - plane] + in[i + plane];
    out[i] = total;
}
