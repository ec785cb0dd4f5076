#include "core/oracle/multiply.hpp"

#include <Eigen/Core>

namespace gridlens {
namespace {

template <typename T>
void multiply_with_eigen(const Multiplication<T>& job) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Pitch = Eigen::OuterStride<>;
    const Pitch pitch(job.pitch_elements);
    const Eigen::Map<const Matrix> left(job.left, job.rows, job.depth);
    const Eigen::Map<const Matrix, 0, Pitch> right(job.right, job.depth, job.columns, pitch);
    Eigen::Map<Matrix, 0, Pitch>(job.result, job.rows, job.columns, pitch).noalias() = left * right;
}

} // namespace

void multiply_avx2(const Multiplication<double>& job);

#ifdef GRIDLENS_MULTIPLY_AVX2

void multiply_avx2(const Multiplication<double>& job) { multiply_with_eigen(job); }

#else

void multiply(const Multiplication<double>& job) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return multiply_avx2(job);
#endif
    multiply_with_eigen(job);
}

void multiply(const Multiplication<std::uint64_t>& job) { multiply_with_eigen(job); }

#endif

} // namespace gridlens
