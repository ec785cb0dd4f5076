// Correct kernels that use the math library, intrinsics and narrow types. Where a formula cannot say
// what is right, the kernel asserts it.
#include <cassert>
#include <cfloat>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <typename T>
__device__ bool near(T value, T wanted, T slack) {
    return fabs(value - wanted) <= slack * (1 + fabs(wanted));
}

__global__ void float_identities(const float* a, float* b, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    const float x = a[at], size = fabsf(x), slack = 1e-5f;
    float sine, cosine;
    sincosf(1e6f * x, &sine, &cosine);
    assert(near(sine * sine + cosine * cosine, 1.f, slack));
    assert(near(logf(expf(x)), x, slack) && near(__logf(__expf(x)), x, slack));
    assert(near(atanf(tanf(x)), x, slack) && near(__sinf(x), sinf(x), slack));
    assert(near(powf(size, 1.5f), size * sqrtf(size), slack));
    assert(near(rsqrtf(size) * sqrtf(size), 1.f, slack) && near(cbrtf(x * x * x), x, slack));
    assert(near(tanhf(x), sinhf(x) / coshf(x), slack) && near(erff(x) + erfcf(x), 1.f, slack));
    assert(near(fmodf(7 * size, 1.f), 7 * size - floorf(7 * size), slack));
    assert(near(hypotf(3 * x, 4 * x), 5 * size, slack) && near(__fdividef(x, x), 1.f, slack));
    assert(ceilf(size) == 1 && truncf(x) == 0 && roundf(size) == 1 && __saturatef(size + 1) == 1);
    assert(isfinite(x) && isnan(sqrtf(-size)) && isinf(size / 0.f));
    int exponent;
    const float fraction = frexpf(size, &exponent);
    b[at] = copysignf(fmaxf(ldexpf(fraction, exponent), -FLT_MAX), x);
}

__global__ void double_identities(const double* a, double* b, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    const double x = a[at], size = fabs(x), slack = 1e-13;
    assert(near(pow(sin(1e12 * x), 2.0) + pow(cos(1e12 * x), 2.0), 1.0, slack));
    assert(near(log(exp(x)), x, slack) && near(log1p(expm1(x)), x, slack));
    assert(near(atan2(sin(x), cos(x)), x, slack) && near(asin(sin(x)), x, slack));
    assert(near(rsqrt(size) * sqrt(size), 1.0, slack) && near(tgamma(size + 1), size * tgamma(size), slack));
    assert(llrint(size * 4) >= 2 && __double2int_rd(size) == 0);
    b[at] = __hiloint2double(__double2hiint(x), __double2loint(x));
}

__global__ void bit_tricks(const int* a, int* b, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    const unsigned x = a[at] * 2654435761u | 1u << at % 32;
    assert(__clz(__brev(x)) == __ffs(x) - 1 && __popc(x) + __popcll(~x) == 32);
    assert(__umulhi(x, x) == (unsigned long long)x * x >> 32);
    assert(__byte_perm(__byte_perm(x, 0, 0x0123), 0, 0x0123) == x);
    assert(__funnelshift_l(x, x, 5) == (x << 5 | x >> 27) && __mul24(at, -3) == at * -3);
    assert(__dp4a(0x01020304, 0x01010101, at) == at + 10 && __sad(at, -2, 1) == at + 3);
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    assert(lane == threadIdx.x % 32);
    b[at] = max(a[at], INT_MIN) / 7 * 7 + a[at] % 7;
}

__global__ void softmax_rows(const float* a, float* b, int n) {
    const float* row = a + blockIdx.x * n;
    float top = -INFINITY, total = 0;
    for (int j = threadIdx.x; j < n; j += 32) top = fmaxf(top, row[j]);
    for (int bit = 16; bit; bit /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, bit));
    for (int j = threadIdx.x; j < n; j += 32) total += expf(row[j] - top);
    for (int bit = 16; bit; bit /= 2) total += __shfl_xor_sync(~0u, total, bit);
    assert(total >= 1 && total <= n);
    for (int j = threadIdx.x; j < n; j += 32) b[blockIdx.x * n + j] = expf(row[j] - top) / total;
}

// Exact, for the small whole numbers that its case gives it.
__global__ void half_product(const float* a, const float* b, float* c, int n, int k) {
    __shared__ __half staged[4][4];
    const int row = threadIdx.y, col = threadIdx.x;
    for (int p = col; p < k; p += n) staged[row][p] = __float2half(a[row * k + p]);
    __syncthreads();
    __half2 sums = __float2half2_rn(0.f);
    for (int p = 0; p < k; p += 2) {
        const __nv_bfloat16 second = __float2bfloat16(b[(p + 1) * n + col]);
        sums = __hfma2(__halves2half2(staged[row][p], staged[row][p + 1]),
                       __floats2half2_rn(b[p * n + col], __bfloat162float(second)), sums);
    }
    const __half sum = __low2half(sums) + __high2half(sums);
    c[row * n + col] = __hgt(sum, __half(1000.f)) ? 0.f : __half2float(sum);
}

__global__ void compensated_product(const float* a, const float* b, float* c, int n, int k) {
    const int row = blockIdx.x, col = threadIdx.x;
    float sum = 0, lost = 0;
    for (int p = k - 1; p >= 0; --p) {
        const float term = __fsub_rn(__fmul_rn(a[row * k + p], b[p * n + col]), lost);
        const float next = __fadd_rn(sum, term);
        lost = (next - sum) - term;
        sum = next;
    }
    c[row * n + col] = sum;
}

__global__ void double2_axpy(double alpha, const double2* x, double2* y, int pairs) {
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < pairs; at += gridDim.x * blockDim.x) {
        const double2 from = x[at], to = y[at];
        y[at] = make_double2(fma(alpha, from.x, to.x), fma(alpha, from.y, to.y));
    }
}

// A generator of period 2^19 comes back to its seed, with no sign that it is getting closer.
__global__ void full_period(int* count) {
    unsigned state = 1, steps = 0;
    do state = (5 * state + 1) % (1 << 19), ++steps;
    while (state != 1);
    if (threadIdx.x == 0) *count = steps;
}
