// Access patterns whose costs were measured with Nsight Compute; see profiled.txt. Each is run by
// one warp. Shared memory is dynamic, so that the optimizer keeps accesses that serve no purpose.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

extern __shared__ __align__(128) unsigned char memory[];

#define PATTERN(name) __global__ void name(const float* a, float* c, int n)
#define LANE threadIdx.x

template <typename T>
__device__ T* shared() {
    return reinterpret_cast<T*>(memory);
}

__device__ unsigned address_of(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Lanes lie n elements apart, or n lanes share an element.

PATTERN(global_float) { c[LANE] = a[LANE * n]; }
PATTERN(global_float4) {
    float4 v = reinterpret_cast<const float4*>(a)[LANE * n];
    reinterpret_cast<float4*>(c)[LANE * n] = make_float4(v.w, v.z, v.y, v.x);
}
PATTERN(load_float) { c[LANE] = shared<float>()[LANE * n]; }
PATTERN(load_float2) {
    float2 v = shared<float2>()[LANE * n];
    c[LANE] = v.x + v.y;
}
PATTERN(load_float4) {
    float4 v = shared<float4>()[LANE * n];
    c[LANE] = v.x + v.y + v.z + v.w;
}
PATTERN(share_float4) {
    float4 v = shared<float4>()[LANE / n];
    c[LANE] = v.x + v.y + v.z + v.w;
}
PATTERN(store_float2) { shared<float2>()[LANE * n] = make_float2(LANE, n); }
PATTERN(store_float4) { shared<float4>()[LANE * n] = make_float4(LANE, n, 1, 2); }

// A 16 by 16 tile of halves, whose rows lie n apart.

__device__ unsigned row_of_lane(int n) {
    return address_of(shared<half>() + LANE % 16 * n + LANE / 16 * 8);
}

#define LOAD_FOUR(form, address)                                                                   \
    unsigned r0, r1, r2, r3;                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"        \
                 : "=r"(r0), "=r"(r1), "=r"(r2), "=r"(r3)                                          \
                 : "r"(address));                                                                  \
    c[LANE] = r0 ^ r1 ^ r2 ^ r3

PATTERN(ldmatrix_x4) { LOAD_FOUR("", row_of_lane(n)); }
PATTERN(ldmatrix_trans) { LOAD_FOUR(".trans", row_of_lane(n)); }
PATTERN(ldmatrix_swizzled) {
    LOAD_FOUR("", address_of(shared<half>() + LANE % 16 * n + (LANE / 16 ^ LANE % 8) * 8));
}
PATTERN(ldmatrix_x1) {
    unsigned r;
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(r)
                 : "r"(row_of_lane(n)));
    c[LANE] = r;
}
PATTERN(stmatrix_x4) {
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %1, %1};" ::"r"(row_of_lane(n)),
        "r"(LANE));
}

template <typename Fragment, typename T>
__device__ float sum_of_loaded(const T* from, int n) {
    Fragment fragment;
    wmma::load_matrix_sync(fragment, from, n);
    float sum = 0;
    for (int i = 0; i < fragment.num_elements; ++i) sum += float(fragment.x[i]);
    return sum;
}

template <typename Use, typename T, int K = 16>
using RowMajor = wmma::fragment<Use, 16, 16, K, T, wmma::row_major>;

PATTERN(wmma_a) { c[LANE] = sum_of_loaded<RowMajor<wmma::matrix_a, half>>(shared<half>(), n); }
PATTERN(wmma_b) { c[LANE] = sum_of_loaded<RowMajor<wmma::matrix_b, half>>(shared<half>(), n); }
PATTERN(wmma_a_int8) {
    c[LANE] = sum_of_loaded<RowMajor<wmma::matrix_a, signed char>>(shared<signed char>(), n);
}
PATTERN(wmma_a_tf32) {
    c[LANE] = sum_of_loaded<RowMajor<wmma::matrix_a, wmma::precision::tf32, 8>>(shared<float>(), n);
}
PATTERN(wmma_a_global) {
    c[LANE] = sum_of_loaded<RowMajor<wmma::matrix_a, half>>(reinterpret_cast<const half*>(a), n);
}
PATTERN(wmma_store) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, float(LANE));
    wmma::store_matrix_sync(shared<float>(), sum, n, wmma::mem_row_major);
}

// Lanes copy from or to places that lie n pieces apart, or only the first n lanes have a source.

template <int Bytes>
__device__ void copy(int to, const float* a, int from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;\n"
                 "cp.async.wait_all;" ::"r"(address_of(memory + to * Bytes)),
                 "l"(a + from * Bytes / 4), "n"(Bytes));
}

PATTERN(copy4_to) { copy<4>(LANE * n, a, LANE); }
PATTERN(copy4_from) { copy<4>(LANE, a, LANE * n); }
PATTERN(copy16_to) { copy<16>(LANE * n, a, LANE); }
PATTERN(copy16_from) { copy<16>(LANE, a, LANE * n); }
PATTERN(copy16_cg_to) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;\n"
                 "cp.async.wait_all;" ::"r"(address_of(memory + LANE * n * 16)),
                 "l"(a + LANE * 4));
}
PATTERN(copy16_zero_fill) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\n"
                 "cp.async.wait_all;" ::"r"(address_of(memory + LANE * 16)),
                 "l"(a + LANE * 4), "r"(LANE < n ? 16 : 0));
}
