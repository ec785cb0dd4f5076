// Makes the negative of an image with red, green and blue.
__global__ void invert(const unsigned char* in, unsigned char* out, int height, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int pixel = y * width + x;
    for (int c = 0; c < 3; ++c) out[pixel * 3 + c] = 255 - in[pixel * 3 + c];
}
