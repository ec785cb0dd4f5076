// Short pieces of host code, right and wrong. The first argument names the one to run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCENE(name) if (strcmp(argv[1], name) == 0)

__constant__ int offset;

__global__ void number(int* out, int n) {
    if (threadIdx.x < n) out[threadIdx.x] = threadIdx.x;
}
__global__ void increment(int* counts) { counts[threadIdx.x] += 1; }
__global__ void shift(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + offset; }
__global__ void stage(int* out) {
    extern __shared__ int room[];
    out[threadIdx.x] = room[threadIdx.x] = 1;
}
__global__ void spin(volatile int* flag) {
    while (*flag == 0) {}
}
__global__ void tally(int* counts) { atomicAdd(counts, 1); }
__global__ void clear_row(int** rows) { rows[0][threadIdx.x] = 0; }
__global__ void reverse(const int* in, int* out) { out[threadIdx.x] = in[31 - threadIdx.x]; }
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void triple(int* values, int n) {
    if (threadIdx.x < n) values[threadIdx.x] *= 3;
}
__global__ void steps(const int* in, int* out, int n) {
    if (threadIdx.x < n - 1) out[threadIdx.x] = in[threadIdx.x + 1] - in[threadIdx.x];
}

const int n = 32;
const size_t bytes = n * sizeof(int);
int host[n];

int* allocate() {
    int* device;
    cudaMalloc(&device, bytes);
    return device;
}

void show(const int* device) {
    cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);
    printf("last %d\n", host[n - 1]);
}

void copies(char** argv, int* device) {
    int *pitched, *heap = (int*)calloc(n / 2, sizeof(int));
    size_t pitch;
    cudaMallocPitch(&pitched, &pitch, 8 * sizeof(int), 4);
    SCENE("past-heap") cudaMemcpy(heap, device, bytes, cudaMemcpyDeviceToHost);
    SCENE("past-device") cudaMemcpy(host, device + 1, bytes, cudaMemcpyDeviceToHost);
    SCENE("negative-size") cudaMemcpy(device, host, -4, cudaMemcpyHostToDevice);
    SCENE("swapped") cudaMemcpy(host, device, bytes, cudaMemcpyHostToDevice);
    SCENE("width-as-pitch") cudaMemcpy2D(pitched, 32, host, 32, 32, 4, cudaMemcpyHostToDevice);
    SCENE("pitch-in-elements") cudaMemcpy2D(pitched, pitch, host, 8, 32, 4, cudaMemcpyHostToDevice);
    SCENE("dense-into-pitched") cudaMemcpy(pitched, host, bytes, cudaMemcpyHostToDevice);
    SCENE("whole-pitched") cudaMemset(pitched, 0, pitch * 4);
    SCENE("inside-element") cudaMemcpy(host, device, 30, cudaMemcpyDeviceToHost);
    SCENE("in-pieces") {
        cudaMemcpy(host, device, 30, cudaMemcpyDeviceToHost);
        cudaMemcpy((char*)host + 30, (char*)device + 30, bytes - 30, cudaMemcpyDeviceToHost);
    }
    SCENE("symbol-by-name") cudaMemcpyToSymbol("offset", host, sizeof(int));
    SCENE("copy-after-free") cudaFree(device), show(device);
    SCENE("free-host-pointer") cudaFree(heap);
    SCENE("junk-by-way-of-device") {
        cudaMemcpy(device, allocate(), bytes, cudaMemcpyDeviceToDevice);
        show(device);
    }
}

void launches(char** argv, int* device) {
    int* other = allocate();
    SCENE("half-unused") number<<<1, n>>>(other, n / 2);
    SCENE("half-taken") number<<<1, n>>>(other, n / 2), shift<<<1, n>>>(other, device);
    SCENE("null") increment<<<1, n>>>(nullptr);
    SCENE("stack-pointer") {
        int local[n] = {};
        increment<<<1, n>>>(local);
    }
    SCENE("retry") {
        for (int threads = 2048; threads >= 1024; threads /= 2) {
            number<<<1, threads>>>(other, n);
            printf("%s\n", cudaGetErrorName(cudaGetLastError()));
        }
    }
    SCENE("refusal-ignored") number<<<1, 2048>>>(device, n);
    SCENE("shared-unasked") stage<<<1, n, 60000>>>(other);
    SCENE("shared-asked") {
        cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
        stage<<<1, n, 60000>>>(other);
    }
    SCENE("timing-loop") {
        for (int i = 0; i < 1000; ++i) shift<<<1, n>>>(device, other);
    }
    SCENE("accumulate") {
        for (int i = 0; i < 200; ++i) increment<<<1, n>>>(device);
        show(device);
    }
    SCENE("changing-constant") {
        for (int value = 1; value <= 3; ++value) {
            cudaMemcpyToSymbol(offset, &value, sizeof value);
            shift<<<1, n>>>(device, other);
            show(other);
        }
    }
    SCENE("cleared-between") {
        for (int i = 0; i < 3; ++i) {
            cudaMemset(other, 0, bytes);
            shift<<<1, n>>>(device, other);
            show(other);
        }
    }
    SCENE("churn") {
        for (int i = 0; i < 300; ++i) {
            int* managed;
            cudaMallocManaged(&managed, bytes);
            number<<<1 + i % 20, 1>>>(managed, 0);
            cudaFree(managed);
        }
    }
    SCENE("hoard") {
        for (int i = 0; i < 300; ++i) allocate();
    }
}

void streams(char** argv, int* device) {
    int *other = allocate(), *pinned;
    cudaMallocHost(&pinned, bytes);
    cudaStream_t first, second, apart;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEvent_t done;
    cudaEventCreate(&done);
    const auto produce = [&](cudaStream_t stream) { number<<<1, n, 0, stream>>>(device, n); };
    const auto consume = [&](cudaStream_t stream) { shift<<<1, n, 0, stream>>>(device, other); };
    const auto fetch = [&] { cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDefault, first); };
    SCENE("two-streams") produce(first), consume(second);
    SCENE("default-stream-between") produce(first), consume(0), produce(second);
    SCENE("non-blocking-stream") produce(apart), show(device);
    SCENE("event-between") {
        produce(first), cudaEventRecord(done, first), cudaStreamWaitEvent(apart, done);
        consume(apart);
    }
    SCENE("event-too-early") {
        cudaEventRecord(done, first), produce(first), cudaStreamWaitEvent(second, done);
        consume(second);
    }
    SCENE("streams-share-out") {
        increment<<<1, n / 2, 0, first>>>(device), increment<<<1, n / 2, 0, second>>>(device + n / 2);
    }
    SCENE("streams-add-atomically") tally<<<1, n, 0, first>>>(device), tally<<<1, n, 0, second>>>(device);
    SCENE("copy-awaited") fetch(), cudaStreamSynchronize(first), printf("%d\n", pinned[5]);
    SCENE("copy-not-awaited") fetch(), cudaStreamSynchronize(second), printf("%d\n", pinned[5]);
}

__global__ void halves(double* out) { out[threadIdx.x] = threadIdx.x / 2.0; }

void allocations(char** argv, int* device) {
    SCENE("two-unnamed") {
        int *one, *two;
        cudaMalloc(&one, bytes);
        cudaMalloc(&two, bytes);
        show(one), show(two);
    }
    SCENE("stored-host-pointer") {
        int *row = host, **rows;
        cudaMalloc(&rows, sizeof row);
        cudaMemcpy(rows, &row, sizeof row, cudaMemcpyHostToDevice);
        clear_row<<<1, n>>>(rows);
    }
    SCENE("in-place") reverse<<<1, n>>>(device, device);
    SCENE("grid-rounded-down") {
        int* given = allocate();
        cudaMemset(given, 1, bytes);
        triple<<<n / 20, 20>>>(given, n), show(given);
    }
    SCENE("one-result-fewer") {
        int* given = allocate();
        cudaMemset(given, 0, bytes);
        steps<<<1, n - 1>>>(device, given, n), show(given);
    }
    SCENE("volume") {
        cudaMemcpy3DParms copy{};
        copy.extent = make_cudaExtent(4 * sizeof(int), 4, 2);
        cudaMalloc3D(&copy.srcPtr, copy.extent);
        cudaMemset3D(copy.srcPtr, 1, copy.extent);
        copy.dstPtr = make_cudaPitchedPtr(host, 4 * sizeof(int), 4, 4);
        copy.kind = cudaMemcpyDeviceToHost;
        cudaMemcpy3D(&copy);
        printf("%x\n", host[n - 1]);
    }
    const int count = 256;
    int *large, *whole = (int*)malloc(count * sizeof(int)), *part = (int*)malloc(count);
    cudaMalloc(&large, count * sizeof(int));
    const auto take = [&](int* to) {
        number<<<1, count>>>(large, count);
        cudaMemcpy(to, large, count, cudaMemcpyDeviceToHost);
    };
    SCENE("count-for-bytes") take(whole);
    SCENE("first-quarter") take(part);
    const size_t quarter_bytes = count / 4 * sizeof(int);
    SCENE("quarter-of-whole") {
        number<<<1, count>>>(large, count);
        cudaMemcpy(whole, large, quarter_bytes, cudaMemcpyDeviceToHost);
    }
    double *wide, *reals = new double[count];
    cudaMalloc(&wide, count * sizeof(double));
    SCENE("doubles-as-floats") {
        halves<<<1, count>>>(wide);
        cudaMemcpy(reals, wide,
                   count * sizeof(float), cudaMemcpyDeviceToHost);
    }
    SCENE("half-of-doubles") {
        halves<<<1, count>>>(wide);
        cudaMemcpy(reals, wide, count / 2 * sizeof(double), cudaMemcpyDeviceToHost);
    }
    SCENE("chunks-fall-short") {
        for (int chunk = 0; chunk < 3; ++chunk) twice<<<1, 10>>>(device + 10 * chunk, large + 10 * chunk);
        show(large);
    }
}

int main(int, char** argv) {
    SCENE("idle") return 0;
    int* device = allocate();
    number<<<1, n>>>(device, n);
    copies(argv, device);
    launches(argv, device);
    streams(argv, device);
    allocations(argv, device);
    SCENE("give-up") exit(3);
    SCENE("abort") printf("so far\n"), abort();
    SCENE("dereference") return device[0];
    SCENE("sleep") pause();
    SCENE("endless-calls") while (true) cudaDeviceSynchronize();
    SCENE("endless-kernel") spin<<<1, 1>>>(device);
    SCENE("graph") cudaGraphLaunch(nullptr, nullptr);
    SCENE("echo") printf("[%s]\n", argv[2]);
}
