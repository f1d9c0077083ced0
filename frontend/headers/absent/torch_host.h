// What the host code of a PyTorch extension uses to size its launches. Only a scan includes it. A tensor is a shape, a
// type and a pointer, and is contiguous; an operation that is only declared here gives any tensor.
#pragma once
#pragma clang system_header

#include <initializer_list>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#define __GPUBMC_TORCH_TYPES(X)    \
  X(Float, Float32, float)         \
  X(Half, Float16, c10::Half)      \
  X(BFloat16, BF16, c10::BFloat16) \
  X(Double, Float64, double)       \
  X(Int, Int32, int)               \
  X(Long, Int64, int64_t)          \
  X(Byte, UInt8, uint8_t)          \
  X(Char, Int8, int8_t)            \
  X(Short, Int16, int16_t) X(Bool, Boolean, bool) X(Float8_e4m3fn, E4M3, uint8_t) X(Float8_e5m2, E5M2, uint8_t)

namespace c10 {

#define __GPUBMC_TORCH_NAME(name, other, Type) name,
enum class ScalarType : int { __GPUBMC_TORCH_TYPES(__GPUBMC_TORCH_NAME) };
#define __GPUBMC_TORCH_CONSTANT(name, other, Type) constexpr ScalarType k##name = ScalarType::name, k##other = k##name;
__GPUBMC_TORCH_TYPES(__GPUBMC_TORCH_CONSTANT)

template <ScalarType>
struct __gpubmc_type_of;
#define __GPUBMC_TORCH_TYPE_OF(name, other, Type) \
  template <>                                     \
  struct __gpubmc_type_of<k##name> {              \
    using type = Type;                            \
  };
__GPUBMC_TORCH_TYPES(__GPUBMC_TORCH_TYPE_OF)

constexpr size_t elementSize(ScalarType type) {
#define __GPUBMC_TORCH_SIZE(name, other, Type) \
  if (type == k##name) return sizeof(Type);
  __GPUBMC_TORCH_TYPES(__GPUBMC_TORCH_SIZE)
  return 1;
}

enum class DeviceType : int { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
using DeviceIndex = int;

struct Device {
  Device(DeviceType = kCUDA, int = 0) {}
  Device(const char*) {}
  DeviceType type() const { return kCUDA; }
  bool is_cuda() const { return true; }
  int index() const { return 0; }
  bool operator==(Device) const { return true; }
  bool operator!=(Device) const { return false; }
};

struct TensorOptions {
  TensorOptions(ScalarType type = kFloat) : type(type) {}
  TensorOptions(Device) : type(kFloat) {}
  TensorOptions(DeviceType) : type(kFloat) {}
  ScalarType dtype() const { return type; }
  ScalarType scalarType() const { return type; }
  bool is_cuda() const { return true; }
  TensorOptions dtype(ScalarType other) const { return other; }
  Device device() const { return {}; }
  template <class... Any>
  TensorOptions device(Any...) const {
    return *this;
  }
  TensorOptions requires_grad(bool) const { return *this; }
  ScalarType type;
};

struct IntArrayRef {
  static constexpr int kMost = 8;
  IntArrayRef() = default;
  IntArrayRef(int64_t one) : count(1), values{one} {}
  IntArrayRef(std::initializer_list<int64_t> list) {
    for (const int64_t value : list) values[count++ % kMost] = value;
  }
  IntArrayRef(const std::vector<int64_t>& list) {
    for (const int64_t value : list) values[count++ % kMost] = value;
  }
  size_t size() const { return count; }
  int64_t operator[](size_t at) const { return values[at]; }
  int64_t back() const { return values[count - 1]; }
  const int64_t* begin() const { return values; }
  const int64_t* end() const { return values + count; }
  std::vector<int64_t> vec() const { return {begin(), end()}; }
  bool operator==(const IntArrayRef& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }
  bool operator!=(const IntArrayRef& other) const { return !(*this == other); }
  int64_t count = 0;
  int64_t values[kMost];
};

template <class T>
using optional = std::optional<T>;
using std::nullopt;

template <class T, class = std::enable_if_t<std::is_same_v<T, TensorOptions> || std::is_same_v<T, ScalarType> ||
                                            std::is_same_v<T, IntArrayRef> || std::is_same_v<T, Device>>>
std::ostream& operator<<(std::ostream& out, const T&) {
  return out;
}

namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const { return nullptr; }
  cudaStream_t stream() const { return nullptr; }
};
inline CUDAStream getCurrentCUDAStream(int = -1) { return {}; }
inline CUDAStream getDefaultCUDAStream(int = -1) { return {}; }
inline int current_device() { return 0; }
struct CUDAGuard {
  template <class... Any>
  CUDAGuard(const Any&...) {}
};
using OptionalCUDAGuard = CUDAGuard;
}  // namespace cuda
}  // namespace c10

namespace at {
namespace cuda {
using namespace c10::cuda;
cudaDeviceProp* getCurrentDeviceProperties();
}  // namespace cuda

#define __GPUBMC_TORCH_ANY(name)     \
  template <class... Any>            \
  Tensor name(const Any&...) const { \
    return __gpubmc_any_tensor();    \
  }
#define __GPUBMC_TORCH_SAME_SHAPE(name) \
  template <class... Any>               \
  Tensor name(const Any&...) const {    \
    return like();                      \
  }

struct Tensor;
Tensor __gpubmc_any_tensor();

struct Tensor {
  // Padded, so that every axis can be asked for.
  int64_t shape[IntArrayRef::kMost];
  int64_t rank;
  ScalarType element;
  void* memory;

  static Tensor of(IntArrayRef sizes, TensorOptions options, bool is_zero = false) {
    Tensor made;
    made.rank = sizes.count;
    for (int axis = 0; axis < IntArrayRef::kMost; ++axis) made.shape[axis] = axis < sizes.count ? sizes[axis] : 1;
    made.element = options.type;
    made.memory = is_zero ? calloc(made.numel(), made.element_size()) : malloc(made.nbytes());
    return made;
  }
  // Its length is not followed, since the tensor that it is like has none that is known.
  Tensor like() const {
    Tensor made = *this;
    made.memory = malloc(0);
    return made;
  }

  int64_t dim() const { return rank; }
  int64_t ndimension() const { return rank; }
  int64_t size(int64_t axis) const { return shape[axis < 0 ? axis + rank : axis]; }
  int64_t stride(int64_t axis) const {
    int64_t elements = 1;
    for (int64_t inner = (axis < 0 ? axis + rank : axis) + 1; inner < rank; ++inner) elements *= shape[inner];
    return elements;
  }
  int64_t numel() const { return rank == 0 ? 1 : shape[0] * stride(0); }
  IntArrayRef sizes() const {
    IntArrayRef all;
    for (int axis = 0; axis < IntArrayRef::kMost; ++axis) all.values[axis] = shape[axis];
    all.count = rank;
    return all;
  }
  int64_t element_size() const { return elementSize(element); }
  int64_t itemsize() const { return element_size(); }
  size_t nbytes() const { return numel() * element_size(); }
  ScalarType scalar_type() const { return element; }
  ScalarType dtype() const { return element; }
  TensorOptions type() const { return element; }
  TensorOptions options() const { return element; }
  Device device() const { return {}; }
  int get_device() const { return 0; }
  bool is_cuda() const { return true; }
  bool is_contiguous() const { return true; }
  bool defined() const { return memory != nullptr; }
  template <class T = void>
  T* data_ptr() const {
    return static_cast<T*>(memory);
  }
  template <class T = void>
  T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T = void>
  const T* const_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }
  template <class T>
  T item() const {
    return *data_ptr<T>();
  }
  Tensor contiguous() const { return *this; }
  Tensor cuda() const { return *this; }
  Tensor detach() const { return *this; }
  Tensor zero_() const { return *this; }
  Tensor view(IntArrayRef sizes) const {
    Tensor made = of(sizes, element);
    made.memory = memory;
    return made;
  }
  Tensor reshape(IntArrayRef sizes) const { return view(sizes); }
  Tensor new_empty(IntArrayRef sizes) const { return of(sizes, element); }
  Tensor new_zeros(IntArrayRef sizes) const { return of(sizes, element, true); }
  __GPUBMC_TORCH_SAME_SHAPE(to);
  __GPUBMC_TORCH_SAME_SHAPE(cpu);
  __GPUBMC_TORCH_SAME_SHAPE(clone);
  __GPUBMC_TORCH_SAME_SHAPE(fill_);
  __GPUBMC_TORCH_SAME_SHAPE(copy_);
  __GPUBMC_TORCH_SAME_SHAPE(argsort);
  __GPUBMC_TORCH_SAME_SHAPE(cumsum);
  __GPUBMC_TORCH_ANY(index_select);
  __GPUBMC_TORCH_ANY(transpose);
  __GPUBMC_TORCH_ANY(t);
  __GPUBMC_TORCH_ANY(sum);
  __GPUBMC_TORCH_ANY(slice);
  __GPUBMC_TORCH_ANY(narrow);
  __GPUBMC_TORCH_ANY(select);
  __GPUBMC_TORCH_ANY(flatten);
  __GPUBMC_TORCH_ANY(squeeze);
  __GPUBMC_TORCH_ANY(unsqueeze);
  __GPUBMC_TORCH_ANY(max);
  __GPUBMC_TORCH_ANY(min);
  Tensor operator[](int64_t) const;
  template <class... Any>
  std::tuple<Tensor, Tensor> sort(const Any&...) const {
    return {like(), like()};
  }

  template <class T, size_t N, template <class> class Traits, class Index>
  GenericPackedTensorAccessor<T, N, Traits, Index> generic_packed_accessor() const {
    GenericPackedTensorAccessor<T, N, Traits, Index> accessor;
    accessor.data_ = data_ptr<T>();
    Index elements = 1;
    for (size_t axis = N; axis-- > 0; elements *= shape[axis]) {
      accessor.sizes_[axis] = shape[axis];
      accessor.strides_[axis] = elements;
    }
    return accessor;
  }
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  auto packed_accessor32() const {
    return generic_packed_accessor<T, N, Traits, int32_t>();
  }
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  auto packed_accessor64() const {
    return generic_packed_accessor<T, N, Traits, int64_t>();
  }
  template <class T, size_t N>
  auto accessor() const {
    return packed_accessor64<T, N>();
  }
};

inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions device(Device) { return {}; }
inline Device device_of(const Tensor&) { return {}; }
inline Tensor empty(IntArrayRef sizes, TensorOptions options = {}) { return Tensor::of(sizes, options); }
inline Tensor ones(IntArrayRef sizes, TensorOptions options = {}) { return Tensor::of(sizes, options); }
inline Tensor zeros(IntArrayRef sizes, TensorOptions options = {}) { return Tensor::of(sizes, options, true); }
inline Tensor full(IntArrayRef sizes, double, TensorOptions options = {}) { return Tensor::of(sizes, options); }
inline Tensor empty_like(const Tensor& other, TensorOptions = {}) { return other.like(); }
inline Tensor ones_like(const Tensor& other, TensorOptions = {}) { return other.like(); }
inline Tensor zeros_like(const Tensor& other, TensorOptions = {}) { return other.like(); }
template <class... Any>
Tensor tensor(const Any&...) {
  return __gpubmc_any_tensor();
}
inline Tensor max(const Tensor&) { return __gpubmc_any_tensor(); }
inline std::tuple<Tensor, Tensor> max(const Tensor&, int64_t) { return {__gpubmc_any_tensor(), __gpubmc_any_tensor()}; }
}  // namespace at

#define TORCH_CHECK(condition, ...) ((condition) ? void() : __builtin_trap())
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define AT_ERROR(...) __builtin_trap()
#define AT_CUDA_CHECK(call) TORCH_CHECK((call) == cudaSuccess)
#define C10_CUDA_CHECK AT_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() void()

namespace c10 {
inline ScalarType __gpubmc_scalar_type(TensorOptions options) { return options.type; }
}  // namespace c10

#define AT_DISPATCH_CASE(element, ...)                              \
  case element: {                                                   \
    using scalar_t = typename c10::__gpubmc_type_of<element>::type; \
    return __VA_ARGS__();                                           \
  }
#define AT_DISPATCH_SWITCH(element, name, ...)    \
  [&] {                                           \
    switch (c10::__gpubmc_scalar_type(element)) { \
      __VA_ARGS__                                 \
      default: __builtin_trap();                  \
    }                                             \
  }()
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(c10::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(c10::kDouble, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
  AT_DISPATCH_CASE(c10::kInt, __VA_ARGS__)   \
  AT_DISPATCH_CASE(c10::kLong, __VA_ARGS__)  \
  AT_DISPATCH_CASE(c10::kByte, __VA_ARGS__)  \
  AT_DISPATCH_CASE(c10::kChar, __VA_ARGS__) AT_DISPATCH_CASE(c10::kShort, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(element, name, ...) \
  AT_DISPATCH_SWITCH(element, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__))
#define AT_DISPATCH_INTEGRAL_TYPES(element, name, ...) \
  AT_DISPATCH_SWITCH(element, name, AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__))
#define AT_DISPATCH_ALL_TYPES(element, name, ...) \
  AT_DISPATCH_SWITCH(element, name,               \
                     AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND(first, element, name, ...) \
  AT_DISPATCH_SWITCH(element, name, AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(first, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND2(first, second, element, name, ...)                             \
  AT_DISPATCH_SWITCH(element, name,                                                                    \
                     AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(first, __VA_ARGS__) \
                         AT_DISPATCH_CASE(second, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(element, name, ...) \
  AT_DISPATCH_FLOATING_TYPES_AND(c10::kHalf, element, name, __VA_ARGS__)
