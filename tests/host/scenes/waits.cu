// What does and does not make the host wait, and when errors show. The argument names a scene.
// What the scenes print, and which of them saw stale data, was measured on an H100.
#include <assert.h>
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SCENE(name) if (strcmp(argv[1], name) == 0)

__global__ void set(int* cell, int value) { *cell = value; }
__global__ void take(int* to, const int* from) { *to = *from; }
__global__ void insist(int* cell) { assert(*cell != 0); }
__global__ void trap() { __trap(); }
__global__ void fill(int* cells) { cells[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
struct Pair { int low, high; };
__global__ void add_pair(int* sum, Pair pair) { *sum = pair.low + pair.high; }

void CUDART_CB nothing(void*) {}

void print_errors() {
    const int at_launch = cudaGetLastError(), at_wait = cudaDeviceSynchronize();
    printf("%d %d %d\n", at_launch, at_wait, cudaDeviceSynchronize());
}

void between_launch_and_use(char** argv, int* device, int* pinned, cudaStream_t other) {
    int value;
    cudaEvent_t event;
    cudaEventCreate(&event);
    SCENE("after-memset") cudaMemset(device, 0, 4);
    SCENE("after-device-copy") cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToDevice);
    SCENE("after-async-copy") cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice, other);
    SCENE("after-other-stream") cudaStreamSynchronize(other);
    SCENE("after-unrecorded-event") cudaEventSynchronize(event);
    SCENE("after-null-free") cudaFree(nullptr);
    SCENE("after-callback") cudaLaunchHostFunc(0, nothing, nullptr);
    SCENE("after-one-query") cudaStreamQuery(0);
    SCENE("after-polling") while (cudaStreamQuery(0) == cudaErrorNotReady) {}
    SCENE("after-copy-back") cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost);
    SCENE("after-event") cudaEventRecord(event), cudaEventSynchronize(event);
    SCENE("after-own-stream") cudaStreamSynchronize(0);
}

void libraries(char** argv) {
    constexpr int count = 1 << 20;
    static float cells[count];
    float *a, *c, one = 1;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&a, sizeof cells);
    cudaMalloc(&c, 16);
    cublasSetVector(count, sizeof(float), cells, 1, a, 1);
    cells[2] = cells[3] = 5;
    cublasSetVector(count / 2, sizeof(float), cells, 2, a, 1);
    cublasGetVector(count / 4, sizeof(float), a, 1, cells, 4);
    assert(cells[3] == 5 && cells[4] == 5);
    SCENE("blas-host-scalars") cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    int rows = 2;
    SCENE("blas-negative-size") rows = -1;
    printf("%d\n", cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, 2, 2, &one, a, 2, a, 2, cells, c, 2));
    SCENE("blas-unknown") cublasSscal(handle, 4, &one, c, 1);
}

int main(int, char** argv) {
    int *managed, *device, *pinned;
    cudaStream_t other;
    cudaMallocManaged(&managed, 4);
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    fill<<<4, 256>>>(device);
    cudaDeviceSynchronize();

    if (strncmp(argv[1], "after-", 6) == 0) {
        set<<<1, 1>>>(managed, 1);
        between_launch_and_use(argv, device, pinned, other);
        printf("%d\n", *managed);
    }
    if (strncmp(argv[1], "source-", 7) == 0) {
        cudaMemcpyAsync(device, pinned, 4096, cudaMemcpyHostToDevice, other);
        SCENE("source-read") printf("%d\n", pinned[0]);
        SCENE("source-refilled") pinned[0] = 2;
    }
    if (strncmp(argv[1], "blas-", 5) == 0) libraries(argv);
    SCENE("registered") {
        int* cells = static_cast<int*>(aligned_alloc(4096, 4096));
        cudaHostRegister(cells, 4096, cudaHostRegisterDefault);
        cudaMemcpyAsync(cells, device, 4096, cudaMemcpyDeviceToHost);
        printf("%d\n", cells[0]);
    }
    SCENE("memset-overtaken") cudaMemset(device, 1, 4), take<<<1, 1, 0, other>>>(device + 1, device);
    SCENE("timed-too-early") {
        cudaEvent_t start, end;
        float milliseconds;
        cudaEventCreate(&start), cudaEventCreate(&end);
        cudaEventRecord(start);
        set<<<1, 1>>>(device, 1);
        cudaEventRecord(end);
        printf("%d\n", cudaEventElapsedTime(&milliseconds, start, end));
    }
    SCENE("six-gigabytes") cudaMalloc(&device, 6ULL << 30);
    SCENE("a-terabyte") printf("%d\n", cudaMalloc(&device, 1ULL << 40));
    SCENE("trap") trap<<<1, 1>>>(), print_errors();
    SCENE("assert") set<<<1, 1>>>(device, 0), insist<<<1, 1>>>(device), print_errors();
    SCENE("null") set<<<1, 1>>>(nullptr, 0), print_errors();
    SCENE("ints-like-a-pointer") {
        Pair pair;
        memcpy(&pair, &pinned, sizeof pair);
        cudaFreeHost(pinned);
        add_pair<<<1, 1>>>(device, pair);
    }
    SCENE("long-work") for (const time_t start = time(nullptr); time(nullptr) < start + 3;) { for (volatile long turn = 0; turn < 1000000; turn = turn + 1) {} }
    cudaDeviceSynchronize();
}
