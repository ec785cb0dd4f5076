__global__ void invert_bytes(const unsigned char* in, unsigned char* out) {
    int byte = blockIdx.x * blockDim.x + threadIdx.x;
    out[byte] = 255 - in[byte];
}
