#include "core/oracle/multiply.hpp"

#include <Eigen/Core>

namespace gridlens {
namespace {

template <typename T>
void multiply_with_eigen(const Multiplication<T>& job) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const Eigen::Map<const Matrix> left(job.left, job.rows, job.depth);
    const Eigen::Map<const Matrix> right(job.right, job.depth, job.columns);
    Eigen::Map<Matrix>(job.result, job.rows, job.columns).noalias() += left * right;
}

} // namespace

void multiply_avx2(const Multiplication<double>& job);

#ifdef GRIDLENS_MULTIPLY_AVX2

void multiply_avx2(const Multiplication<double>& job) { multiply_with_eigen(job); }

#else

void add_product(const Multiplication<double>& job) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return multiply_avx2(job);
#endif
    multiply_with_eigen(job);
}

void add_product(const Multiplication<std::uint64_t>& job) { multiply_with_eigen(job); }

#endif

} // namespace gridlens
