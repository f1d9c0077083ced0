// nvcuda::wmma: fragments of a matrix that a warp holds, and the calls that load, multiply and store them.
// runtime/matrices.h has their model.
#pragma once
#pragma clang system_header

#include "cuda_bf16.h"

#define __CUDA_MMA_H__
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 720
#define __CUDA_IMMA__ 1
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 730
#define __CUDA_SUBBYTE_IMMA__ 1
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define __CUDA_AMPERE_MMA__ 1
#endif

extern "C" {
__device__ void __gpubmc_multiply_matrices();
__device__ void __gpubmc_load_factor(const void* matrix, size_t stride, unsigned lines, unsigned line_bytes,
                                     unsigned fragment_bytes);
__device__ void __gpubmc_move_accumulator(const void* fragment, const void* matrix, size_t stride, unsigned rows,
                                          unsigned columns, unsigned size, bool by_columns, bool stores);
__device__ unsigned __gpubmc_to_tf32(float, bool ties_away);
}

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

template <class Stored, int Bits = 8 * sizeof(Stored), class InMemory = Stored>
struct __gpubmc_stored_as {
  typedef Stored storage_element_type, fill_argument_type;
  typedef InMemory __in_memory;
  enum { __bits = Bits };
};
template <class T>
struct helper_traits : __gpubmc_stored_as<T> {};
template <>
struct helper_traits<precision::tf32> : __gpubmc_stored_as<float> {};
template <>
struct helper_traits<experimental::precision::u4> : __gpubmc_stored_as<unsigned, 4, void> {};
template <>
struct helper_traits<experimental::precision::s4> : __gpubmc_stored_as<int, 4, void> {};
template <>
struct helper_traits<experimental::precision::b1> : __gpubmc_stored_as<unsigned, 1, void> {};

template <class Use, int __m_dim, int __n_dim, int __k_dim, class T, class Layout = void>
class __align__(8) fragment {
 public:
  typedef T element_type;
  typedef typename helper_traits<T>::storage_element_type storage_element_type;
  enum {
    __rows = __is_same(Use, matrix_b) ? __k_dim : __m_dim,
    __columns = __is_same(Use, matrix_a) ? __k_dim : __n_dim,
    __bits = helper_traits<T>::__bits,
    // A factor of halves has some elements in several lanes.
    num_elements = __is_same(T, __half) && !__is_same(Use, accumulator) ? 16 : __rows * __columns / 32,
    num_storage_elements = num_elements * __bits / 8 / sizeof(storage_element_type)
  };
  static_assert(__m_dim * __n_dim == 256
                    ? __m_dim >= 8 && __n_dim >= 8 && (__k_dim == 16 || (__k_dim == 8 && __m_dim == __n_dim))
                    : __m_dim == 8 && __n_dim == 8 && (__k_dim == 4 || __k_dim == 32 || __k_dim == 128),
                "no fragment has this shape");
  static_assert(__is_same(Use, accumulator) == __is_same(Layout, void), "only the factors have a layout");

  storage_element_type x[num_storage_elements];
};

// All the bytes of a fragment as one value. Setting them needs no loop, and so leaves the fragment in registers.
template <class Fragment>
struct __gpubmc_words {
  typedef unsigned long type __attribute__((ext_vector_type(sizeof(Fragment) / 8), aligned(8)));
};

template <class Fragment>
__device__ void __gpubmc_make_unknown(Fragment& target) {
  typedef typename __gpubmc_words<Fragment>::type Words;
  *reinterpret_cast<Words*>(&target) = __gpubmc_unknown<Words>();
}

template <class Use, int __m_dim, int __n_dim, int __k_dim, class T, class Layout>
__device__ void fill_fragment(fragment<Use, __m_dim, __n_dim, __k_dim, T, Layout>& target,
                              const typename helper_traits<T>::fill_argument_type& value) {
  typedef typename __gpubmc_words<fragment<Use, __m_dim, __n_dim, __k_dim, T, Layout>>::type Words;
  constexpr unsigned long mask = ~0UL >> (64 - helper_traits<T>::__bits);
  *reinterpret_cast<Words*>(&target) = (__gpubmc_word_of(value) & mask) * (~0UL / mask);
}

template <class Use, int __m_dim, int __n_dim, int __k_dim, class T, class Layout>
__device__ void load_matrix_sync(fragment<Use, __m_dim, __n_dim, __k_dim, T, Layout>& target,
                                 const typename helper_traits<T>::__in_memory* matrix, unsigned stride) {
  static_assert(!__is_same(Use, accumulator), "an accumulator is loaded with a layout");
  typedef fragment<Use, __m_dim, __n_dim, __k_dim, T, Layout> Fragment;
  constexpr unsigned lines = __is_same(Layout, row_major) ? Fragment::__rows : Fragment::__columns;
  constexpr unsigned line_bytes = Fragment::__rows * Fragment::__columns / lines * Fragment::__bits / 8;
  __gpubmc_load_factor(matrix, size_t{stride} * Fragment::__bits / 8, lines, line_bytes, sizeof target.x);
  __gpubmc_make_unknown(target);
}

template <int __m_dim, int __n_dim, int __k_dim, class T>
__device__ void load_matrix_sync(fragment<accumulator, __m_dim, __n_dim, __k_dim, T>& target,
                                 const typename helper_traits<T>::__in_memory* matrix, unsigned stride,
                                 layout_t layout) {
  __gpubmc_move_accumulator(target.x, matrix, stride * sizeof(T), __m_dim, __n_dim, sizeof(T), layout != mem_row_major,
                            false);
}

template <int __m_dim, int __n_dim, int __k_dim, class T>
__device__ void store_matrix_sync(typename helper_traits<T>::__in_memory* matrix,
                                  const fragment<accumulator, __m_dim, __n_dim, __k_dim, T>& source, unsigned stride,
                                  layout_t layout) {
  __gpubmc_move_accumulator(source.x, matrix, stride * sizeof(T), __m_dim, __n_dim, sizeof(T), layout != mem_row_major,
                            true);
}

template <int __m_dim, int __n_dim, int __k_dim, class D, class T, class LayoutA, class LayoutB, class C>
__device__ void mma_sync(fragment<accumulator, __m_dim, __n_dim, __k_dim, D>& result,
                         const fragment<matrix_a, __m_dim, __n_dim, __k_dim, T, LayoutA>&,
                         const fragment<matrix_b, __m_dim, __n_dim, __k_dim, T, LayoutB>&,
                         const fragment<accumulator, __m_dim, __n_dim, __k_dim, C>&, bool /*saturates*/ = false) {
  __gpubmc_multiply_matrices();
  __gpubmc_make_unknown(result);
}

template <int = 0>
__device__ void bmma_sync(fragment<accumulator, 8, 8, 128, int>& result,
                          const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                          const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                          const fragment<accumulator, 8, 8, 128, int>& c,
                          experimental::bmmaBitOp = experimental::bmmaBitOpXOR,
                          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  mma_sync(result, a, b, c);
}

__GPUBMC_LAZY float __float_to_tf32(float x) { return __builtin_bit_cast(float, __gpubmc_to_tf32(x, true)); }

}  // namespace wmma
}  // namespace nvcuda
