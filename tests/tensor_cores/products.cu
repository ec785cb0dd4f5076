// One product for every type that tensor cores take, from buffers of any type.
#include <mma.h>

using namespace nvcuda;

enum Slip { none, drops_a_term, swaps_two_terms };

template <class Factor>
struct Stored {
    using Type = Factor;
    static constexpr int depth = sizeof(Factor) == 8 ? 4 : 16;
};

template <>
struct Stored<wmma::precision::tf32> {
    using Type = float;
    static constexpr int depth = 8;
};

template <class Factor, class Sum, class In, class Out>
__global__ void product(const In* A, const In* B, Out* C, int M, int N, int K, int slip) {
    using Type = typename Stored<Factor>::Type;
    constexpr int depth = Stored<Factor>::depth, side = depth == 4 ? 8 : 16;
    __shared__ __align__(32) Type left[side][depth], right[depth][side];
    __shared__ __align__(32) Sum result[side][side];
    wmma::fragment<wmma::matrix_a, side, side, depth, Factor, wmma::col_major> a;
    wmma::fragment<wmma::matrix_b, side, side, depth, Factor, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, side, side, depth, Sum> sum;
    wmma::fill_fragment(sum, 0);
    const int top = blockIdx.y * side, first = blockIdx.x * side;
    auto columns = reinterpret_cast<Type(*)[side]>(left);
    for (int start = 0; start < K; start += depth) {
        for (int cell = threadIdx.x; cell < side * depth; cell += 32) {
            const int k = start + cell / side, across = cell % side;
            const int from = slip == swaps_two_terms && k / 2 == K / 4 ? k ^ 1 : k;
            columns[cell / side][across] = Type(A[(top + across) * K + from]);
            right[cell / side][across] =
                Type(slip == drops_a_term && k == K - 1 ? In(0) : B[k * N + first + across]);
        }
        __syncwarp();
        wmma::load_matrix_sync(a, columns[0], side);
        wmma::load_matrix_sync(b, right[0], side);
        wmma::mma_sync(sum, a, b, sum);
        __syncwarp();
    }
    wmma::store_matrix_sync(result[0], sum, side, wmma::mem_row_major);
    __syncwarp();
    for (int cell = threadIdx.x; cell < side * side; cell += 32)
        C[(top + cell / side) * N + first + cell % side] = Out(result[cell / side][cell % side]);
}

#define PRODUCT(...)                                                                               \
    template __global__ void product<__VA_ARGS__>
using tf32 = wmma::precision::tf32;
using bfloat16 = __nv_bfloat16;
using int8 = signed char;
PRODUCT(half, float)(const half*, const half*, float*, int, int, int, int);
PRODUCT(half, float)(const half*, const half*, half*, int, int, int, int);
PRODUCT(half, half)(const half*, const half*, half*, int, int, int, int);
PRODUCT(half, float)(const float*, const float*, float*, int, int, int, int);
PRODUCT(half, half)(const float*, const float*, float*, int, int, int, int);
PRODUCT(bfloat16, float)(const bfloat16*, const bfloat16*, bfloat16*, int, int, int, int);
PRODUCT(bfloat16, float)(const float*, const float*, float*, int, int, int, int);
PRODUCT(tf32, float)(const float*, const float*, float*, int, int, int, int);
PRODUCT(int8, int)(const int8*, const int8*, int*, int, int, int, int);
PRODUCT(double, double)(const double*, const double*, double*, int, int, int, int);

__global__ void repacked(const unsigned char* A, unsigned char* C) {
    const unsigned word = reinterpret_cast<const unsigned*>(A)[0];
    *reinterpret_cast<unsigned*>(C) = word >> 24 | (word & 0xff00) | __byte_perm(word, 0, 0x2044);
}
