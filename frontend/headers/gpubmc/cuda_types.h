// CUDA's vector types and the variables that tell a thread where it is.
#pragma once
#pragma clang system_header

#define __GPUBMC_VECTORS(name, T)                                                    \
  struct name##1 { T x; };                                                           \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                               \
  struct name##3 { T x, y, z; };                                                     \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };    \
  static __GPUBMC_INLINE name##1 make_##name##1(T x) { return {x}; }                 \
  static __GPUBMC_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  static __GPUBMC_INLINE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  static __GPUBMC_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__GPUBMC_VECTORS(char, signed char)
__GPUBMC_VECTORS(uchar, unsigned char)
__GPUBMC_VECTORS(short, short)
__GPUBMC_VECTORS(ushort, unsigned short)
__GPUBMC_VECTORS(int, int)
__GPUBMC_VECTORS(uint, unsigned)
__GPUBMC_VECTORS(long, long)
__GPUBMC_VECTORS(ulong, unsigned long)
__GPUBMC_VECTORS(longlong, long long)
__GPUBMC_VECTORS(ulonglong, unsigned long long)
__GPUBMC_VECTORS(float, float)
__GPUBMC_VECTORS(double, double)

#if CUDART_VERSION >= 13000
#define __GPUBMC_ALIGNED_VECTOR(name, T, bytes)                 \
  struct __align__(bytes) name##4_##bytes##a { T x, y, z, w; }; \
  static __GPUBMC_INLINE name##4_##bytes##a make_##name##4_##bytes##a(T x, T y, T z, T w) { return {x, y, z, w}; }
#define __GPUBMC_WIDE_VECTORS(name, T) __GPUBMC_ALIGNED_VECTOR(name, T, 16) __GPUBMC_ALIGNED_VECTOR(name, T, 32)
__GPUBMC_WIDE_VECTORS(long, long)
__GPUBMC_WIDE_VECTORS(ulong, unsigned long)
__GPUBMC_WIDE_VECTORS(longlong, long long)
__GPUBMC_WIDE_VECTORS(ulonglong, unsigned long long)
__GPUBMC_WIDE_VECTORS(double, double)
#endif

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};

extern "C" __device__ __attribute__((const)) unsigned __gpubmc_position(int position, int axis);

// Its members are properties, so reading one accesses no memory.
template <int Position>
struct __gpubmc_coordinates {
  __declspec(property(get = __x)) unsigned x;
  __declspec(property(get = __y)) unsigned y;
  __declspec(property(get = __z)) unsigned z;
  static __device__ unsigned __x() { return __gpubmc_position(Position, 0); }
  static __device__ unsigned __y() { return __gpubmc_position(Position, 1); }
  static __device__ unsigned __z() { return __gpubmc_position(Position, 2); }
  __device__ operator uint3() const { return {__x(), __y(), __z()}; }
  __device__ operator dim3() const { return {__x(), __y(), __z()}; }
};

#ifdef __GPUBMC_HOST_SIDE
// Nothing reads them here, but cuRAND declares them again with these types.
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
#else
extern const __device__ __gpubmc_coordinates<__GPUBMC_THREAD_INDEX> threadIdx;
extern const __device__ __gpubmc_coordinates<__GPUBMC_BLOCK_INDEX> blockIdx;
extern const __device__ __gpubmc_coordinates<__GPUBMC_BLOCK_SIZE> blockDim;
extern const __device__ __gpubmc_coordinates<__GPUBMC_GRID_SIZE> gridDim;
#endif
constexpr int warpSize = __GPUBMC_WARP_SIZE;
