#include <cuda_fp16.h>
#include <cute/tensor.hpp>

// A is row-major and B is column-major, so both are contiguous along K.
template <int kTileM, int kTileN, int kStages>
__global__ void __launch_bounds__(128) gemm_multistage(const half *Aptr, const half *Bptr, float *Cptr, int m, int n, int k,
    int groups_left_open) {
  using namespace cute;
  using T = cute::half_t;
  constexpr int kTileK = 32;

  using SmemAtom = decltype(composition(Swizzle<2, 3, 3>{}, Layout<Shape<_8, Int<kTileK>>, Stride<Int<kTileK>, _1>>{}));
  using SmemLayoutA = decltype(tile_to_shape(SmemAtom{}, Shape<Int<kTileM>, Int<kTileK>, Int<kStages>>{}));
  using SmemLayoutB = decltype(tile_to_shape(SmemAtom{}, Shape<Int<kTileN>, Int<kTileK>, Int<kStages>>{}));

  extern __shared__ __align__(128) unsigned char shm[];
  T *shmA = reinterpret_cast<T *>(shm);
  T *shmB = shmA + cosize(SmemLayoutA{});

  Tensor A = make_tensor(make_gmem_ptr(reinterpret_cast<const T *>(Aptr)), make_shape(m, k), make_stride(k, _1{}));
  Tensor B = make_tensor(make_gmem_ptr(reinterpret_cast<const T *>(Bptr)), make_shape(n, k), make_stride(k, _1{}));
  Tensor C = make_tensor(make_gmem_ptr(Cptr), make_shape(m, n), make_stride(n, _1{}));

  const int ix = blockIdx.x, iy = blockIdx.y, idx = threadIdx.x;
  Tensor gA = local_tile(A, make_tile(Int<kTileM>{}, Int<kTileK>{}), make_coord(iy, _));   // (M, K, tiles)
  Tensor gB = local_tile(B, make_tile(Int<kTileN>{}, Int<kTileK>{}), make_coord(ix, _));   // (N, K, tiles)
  Tensor gC = local_tile(C, make_tile(Int<kTileM>{}, Int<kTileN>{}), make_coord(iy, ix));  // (M, N)
  Tensor sA = make_tensor(make_smem_ptr(shmA), SmemLayoutA{});                             // (M, K, stages)
  Tensor sB = make_tensor(make_smem_ptr(shmB), SmemLayoutB{});                             // (N, K, stages)

  auto tiled_mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2, _1>>{}, Tile<_32, _32, _16>{});
  auto thr_mma = tiled_mma.get_slice(idx);
  Tensor tCgC = thr_mma.partition_C(gC);
  Tensor tCrA = thr_mma.partition_fragment_A(sA(_, _, 0));
  Tensor tCrB = thr_mma.partition_fragment_B(sB(_, _, 0));
  Tensor tCrC = thr_mma.make_fragment_C(tCgC);
  clear(tCrC);

  auto g2s = make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<cute::uint128_t>, T>{},
                             Layout<Shape<_32, _4>, Stride<_4, _1>>{}, Layout<Shape<_1, _8>>{});
  auto g2s_thr = g2s.get_slice(idx);
  Tensor tAgA = g2s_thr.partition_S(gA);
  Tensor tAsA = g2s_thr.partition_D(sA);
  Tensor tBgB = g2s_thr.partition_S(gB);
  Tensor tBsB = g2s_thr.partition_D(sB);

  auto s2r_a = make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, T>{}, tiled_mma);
  auto s2r_b = make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N, T>{}, tiled_mma);
  Tensor tXsA = s2r_a.get_slice(idx).partition_S(sA);
  Tensor tXrA = s2r_a.get_slice(idx).retile_D(tCrA);
  Tensor tXsB = s2r_b.get_slice(idx).partition_S(sB);
  Tensor tXrB = s2r_b.get_slice(idx).retile_D(tCrB);

  const int ntile = k / kTileK;
  auto prefetch = [&](int itile) {
    if (itile < ntile) {
      copy(g2s, tAgA(_, _, _, itile), tAsA(_, _, _, itile % kStages));
      copy(g2s, tBgB(_, _, _, itile), tBsB(_, _, _, itile % kStages));
    }
    cp_async_fence();
  };
  CUTE_UNROLL
  for (int itile = 0; itile < kStages - 1; ++itile) prefetch(itile);

  CUTE_NO_UNROLL
  for (int itile = 0; itile < ntile; ++itile) {
    if (groups_left_open == kStages - 2) cp_async_wait<kStages - 2>();
    else cp_async_wait<kStages - 1>();  // one too many
    __syncthreads();
    prefetch(itile + kStages - 1);
    CUTE_UNROLL
    for (int ik = 0; ik < size<2>(tCrA); ++ik) {
      copy(s2r_a, tXsA(_, _, ik, itile % kStages), tXrA(_, _, ik));
      copy(s2r_b, tXsB(_, _, ik, itile % kStages), tXrB(_, _, ik));
      gemm(tiled_mma, tCrA(_, _, ik), tCrB(_, _, ik), tCrC);
    }
  }
  copy(tCrC, tCgC);
}
