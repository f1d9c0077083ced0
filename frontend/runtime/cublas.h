// cuBLAS. Each call is one product, C = alpha A B + beta C, which is work in the stream of its handle.
#pragma once

#include "absent/cublas_types.h"
#include "cuda_transfers.h"
#include "library_types.h"

struct cublasContext {
  cudaStream_t stream;
  cublasPointerMode_t mode;
  cublasMath_t maths;
};

// The steps are in elements. With no data, every element is `value`.
typedef struct {
  const void* data;
  cudaDataType type;
  long row_step, column_step, batch_step;
  double value;
} Operand;

typedef struct {
  int m, n, k, batches;
  Operand alpha, a, b, beta, c;
  bool takes_root;
} Product;

#define ELEMENT(Type) \
  ((UNRESTRICTED Type*)operand->data)[i * operand->row_step + j * operand->column_step + batch * operand->batch_step]

static double element(const Operand* operand, long i, long j, long batch) {
  if (operand->data == NULL) return operand->value;
  switch (operand->type) {
    case CUDA_R_32F: return ELEMENT(float);
    case CUDA_R_64F: return ELEMENT(double);
    case CUDA_R_16F: return ELEMENT(_Float16);
    case CUDA_R_16BF: return ELEMENT(__bf16);
    case CUDA_R_8I: return ELEMENT(signed char);
    case CUDA_R_32I: return ELEMENT(int);
    default: __gpubmc_unsupported("a call of cuBLAS on this type of element");
  }
}

static void set_element(const Operand* operand, long i, long j, long batch, double value) {
  switch (operand->type) {
    case CUDA_R_32F: ELEMENT(float) = (float)value; break;
    case CUDA_R_64F: ELEMENT(double) = value; break;
    case CUDA_R_16F: ELEMENT(_Float16) = (_Float16)value; break;
    case CUDA_R_16BF: ELEMENT(__bf16) = (__bf16)value; break;
    case CUDA_R_32I: ELEMENT(int) = (int)value; break;
    default: __gpubmc_unsupported("a call of cuBLAS on this type of element");
  }
}

double __VERIFIER_nondet_double(void);

// With a factor of zero, its operands are not read.
static void multiply_after(Handle after, const Product* given) {
  join(after);
  const Product product = *given;
  const double alpha = element(&product.alpha, 0, 0, 0), beta = element(&product.beta, 0, 0, 0);
  const long m = product.m, n = product.n, k = alpha != 0 ? product.k : 0;
  // A product of a vector reads nothing twice in either case.
  const bool is_large = m > 1 && n > 1 && (double)m * n * k * product.batches > 1 << 15;
  for (long batch = 0; batch < product.batches; ++batch) {
    for (long l = 0; is_large && l < k; ++l) {
      for (long i = 0; i < m; ++i) element(&product.a, i, l, batch);
      for (long j = 0; j < n; ++j) element(&product.b, l, j, batch);
    }
    for (long j = 0; j < n; ++j) {
      for (long i = 0; i < m; ++i) {
        double sum = 0;
        for (long l = 0; !is_large && l < k; ++l)
          sum += element(&product.a, i, l, batch) * element(&product.b, l, j, batch);
        sum = alpha * sum + (beta != 0 ? beta * element(&product.c, i, j, batch) : 0);
        if (product.takes_root) sum = __builtin_sqrt(sum);
        set_element(&product.c, i, j, batch, is_large ? __VERIFIER_nondet_double() : sum);
      }
    }
  }
}

static const void* on_device(const void* data) {
  if (type_of(data) == cudaMemoryTypeUnregistered)
    __gpubmc_misuse("an operand of cuBLAS is not in memory that a device can reach");
  if (type_of(data) == cudaMemoryTypeDevice && device_of(data) != current_device() &&
      !__gpubmc_is_granted(data, current_device()))
    __gpubmc_misuse("an operand of cuBLAS is on another device");
  return data;
}

static Operand constant(double value) { return (Operand){.value = value}; }

// The host's value is read by the call, and the device's by the work.
static Operand factor(cublasHandle_t handle, const void* data, cudaDataType type) {
  if (handle->mode == CUBLAS_POINTER_MODE_DEVICE) return (Operand){on_device(data), type};
  if (data == NULL || type_of(data) == cudaMemoryTypeDevice)
    __gpubmc_misuse("the pointer mode of cuBLAS names the host, but a factor is not in the host's memory");
  return constant(element(&(Operand){data, type}, 0, 0, 0));
}

static void require_valid(bool holds) {
  if (!holds) __gpubmc_misuse("a size, a stride or an operation is not valid, so the call of cuBLAS fails");
}

// The sizes are those after the operation.
static Operand matrix(const void* data, cudaDataType type, cublasOperation_t operation, int rows, int columns,
                      int leading, long long stride) {
  const bool is_plain = operation == CUBLAS_OP_N;
  require_valid(operation <= CUBLAS_OP_C && rows >= 0 && columns >= 0 && leading >= 1 &&
                leading >= (is_plain ? rows : columns));
  if (rows == 0 || columns == 0) return constant(0);
  return (Operand){on_device(data), type, is_plain ? 1 : leading, is_plain ? leading : 1, stride};
}

// As a row or as a column. A negative step starts from the far end.
static Operand vector(const void* data, cudaDataType type, int length, long step) {
  if (length <= 0) return constant(0);
  const long first = step < 0 ? (1 - length) * step * (type == CUDA_R_64F ? 8 : 4) : 0;
  return (Operand){(const char*)on_device(data) + first, type, step, step};
}

static Queue* queue_of_handle(cublasHandle_t handle) {
  return queue_of(handle->stream ? handle->stream : cudaStreamLegacy);
}

static cublasStatus_t multiply(cublasHandle_t handle, Product product) {
  __gpubmc_assumes(
      "cuBLAS sums in order and in double precision; a product of matrices with over 32,768 terms has any value");
  Queue* queue = queue_of_handle(handle);
  if (product.m <= 0 || product.n <= 0 || product.batches <= 0) return CUBLAS_STATUS_SUCCESS;
  Product* kept = allocate_state(sizeof *kept);
  *kept = product;
  end_work(queue, __gpubmc_spawn(multiply_after, NULL, begin_work(queue), kept));
  return CUBLAS_STATUS_SUCCESS;
}

// A result for the host is waited for.
static cublasStatus_t inner_product(cublasHandle_t handle, int n, Operand x, Operand y, void* result, cudaDataType type,
                                    bool takes_root) {
  const bool is_for_host = handle->mode == CUBLAS_POINTER_MODE_HOST;
  if (is_for_host && type_of(result) == cudaMemoryTypeDevice)
    __gpubmc_misuse("the pointer mode of cuBLAS names the host, but the result is in a device's memory");
  multiply(
      handle,
      (Product){
          1, 1, n, 1, constant(1), x, y, constant(0), {is_for_host ? result : on_device(result), type}, takes_root});
  const Queue* queue = queue_of_handle(handle);
  if (is_for_host) drain(queue->device, queue);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return *handle = allocate_state(sizeof **handle), CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  if (handle == NULL) return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaDeviceSynchronize();
  return __gpubmc_free(handle, __GPUBMC_BY_RUNTIME), CUBLAS_STATUS_SUCCESS;
}

#define SETTING(set, get, Type, field)                                                                           \
  cublasStatus_t set(cublasHandle_t handle, Type value) { return handle->field = value, CUBLAS_STATUS_SUCCESS; } \
  cublasStatus_t get(cublasHandle_t handle, Type* value) { return *value = handle->field, CUBLAS_STATUS_SUCCESS; }
SETTING(cublasSetStream_v2, cublasGetStream_v2, cudaStream_t, stream)
SETTING(cublasSetPointerMode_v2, cublasGetPointerMode_v2, cublasPointerMode_t, mode)
SETTING(cublasSetMathMode, cublasGetMathMode, cublasMath_t, maths)

const char* cublasGetStatusName(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "CUBLAS_STATUS_SUCCESS" : "error";
}
const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

#define COPIES(verb, kind)                                                                                            \
  cublasStatus_t cublas##verb##Matrix(int rows, int columns, int size, const void* from, int from_leading, void* to,  \
                                      int to_leading) {                                                               \
    require_valid(rows >= 0 && columns >= 0 && size > 0 && from_leading > 0 && to_leading > 0 &&                      \
                  cudaMemcpy2D(to, (size_t)to_leading * size, from, (size_t)from_leading * size, (size_t)rows * size, \
                               columns, kind) == cudaSuccess);                                                        \
    return CUBLAS_STATUS_SUCCESS;                                                                                     \
  }                                                                                                                   \
  cublasStatus_t cublas##verb##Vector(int n, int size, const void* from, int from_step, void* to, int to_step) {      \
    return cublas##verb##Matrix(1, n, size, from, from_step, to, to_step);                                            \
  }
COPIES(Set, cudaMemcpyHostToDevice)
COPIES(Get, cudaMemcpyDeviceToHost)

#define GEMM \
  cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k, const void *alpha
#define THE_GEMM handle, on_a, on_b, m, n, k, alpha

static cudaDataType type_of_factors(cublasComputeType_t compute) {
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return CUDA_R_16F;
  if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC) return CUDA_R_64F;
  if (compute > CUBLAS_COMPUTE_32F_FAST_TF32) __gpubmc_unsupported("a call of cuBLAS with emulated arithmetic");
  return compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC ? CUDA_R_32I : CUDA_R_32F;
}

cublasStatus_t cublasGemmStridedBatchedEx(GEMM, const void* a, cudaDataType a_type, int a_leading, long long a_stride,
                                          const void* b, cudaDataType b_type, int b_leading, long long b_stride,
                                          const void* beta, void* c, cudaDataType c_type, int c_leading,
                                          long long c_stride, int batches, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm) {
  const cudaDataType type = type_of_factors(compute);
  require_valid(batches >= 0);
  return multiply(handle, (Product){m, n, k, batches, factor(handle, alpha, type),
                                    matrix(a, a_type, on_a, m, k, a_leading, a_stride),
                                    matrix(b, b_type, on_b, k, n, b_leading, b_stride), factor(handle, beta, type),
                                    matrix(c, c_type, CUBLAS_OP_N, m, n, c_leading, c_stride)});
}

cublasStatus_t cublasGemmEx(GEMM, const void* a, cudaDataType a_type, int a_leading, const void* b, cudaDataType b_type,
                            int b_leading, const void* beta, void* c, cudaDataType c_type, int c_leading,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(THE_GEMM, a, a_type, a_leading, 0, b, b_type, b_leading, 0, beta, c, c_type,
                                    c_leading, 0, 1, compute, algorithm);
}

#define GEMMS(single, batched, type, compute)                                                                        \
  cublasStatus_t batched(GEMM, const void* a, int a_leading, long long a_stride, const void* b, int b_leading,       \
                         long long b_stride, const void* beta, void* c, int c_leading, long long c_stride,           \
                         int batches) {                                                                              \
    return cublasGemmStridedBatchedEx(THE_GEMM, a, type, a_leading, a_stride, b, type, b_leading, b_stride, beta, c, \
                                      type, c_leading, c_stride, batches, compute, CUBLAS_GEMM_DEFAULT);             \
  }                                                                                                                  \
  cublasStatus_t single(GEMM, const void* a, int a_leading, const void* b, int b_leading, const void* beta, void* c, \
                        int c_leading) {                                                                             \
    return batched(THE_GEMM, a, a_leading, 0, b, b_leading, 0, beta, c, c_leading, 0, 1);                            \
  }
GEMMS(cublasHgemm, cublasHgemmStridedBatched, CUDA_R_16F, CUBLAS_COMPUTE_16F)
GEMMS(cublasSgemm_v2, cublasSgemmStridedBatched, CUDA_R_32F, CUBLAS_COMPUTE_32F)
GEMMS(cublasDgemm_v2, cublasDgemmStridedBatched, CUDA_R_64F, CUBLAS_COMPUTE_64F)

#define VECTOR_FUNCTIONS(letter, type)                                                                                 \
  cublasStatus_t cublas##letter##scal_v2(cublasHandle_t handle, int n, const void* alpha, void* x, int step) {         \
    const Operand both = vector(x, type, n, step);                                                                     \
    return multiply(handle,                                                                                            \
                    (Product){step > 0 ? n : 0, 1, 0, 1, constant(0), both, both, factor(handle, alpha, type), both}); \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##copy_v2(cublasHandle_t handle, int n, const void* x, int x_step, void* y,             \
                                         int y_step) {                                                                 \
    return multiply(handle, (Product){n, 1, 1, 1, constant(1), vector(x, type, n, x_step), constant(1), constant(0),   \
                                      vector(y, type, n, y_step)});                                                    \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##axpy_v2(cublasHandle_t handle, int n, const void* alpha, const void* x, int x_step,   \
                                         void* y, int y_step) {                                                        \
    return multiply(handle, (Product){n, 1, 1, 1, factor(handle, alpha, type), vector(x, type, n, x_step),             \
                                      constant(1), constant(1), vector(y, type, n, y_step)});                          \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##dot_v2(cublasHandle_t handle, int n, const void* x, int x_step, const void* y,        \
                                        int y_step, void* result) {                                                    \
    return inner_product(handle, n, vector(x, type, n, x_step), vector(y, type, n, y_step), result, type, false);      \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##nrm2_v2(cublasHandle_t handle, int n, const void* x, int step, void* result) {        \
    return inner_product(handle, step > 0 ? n : 0, vector(x, type, n, step), vector(x, type, n, step), result, type,   \
                         true);                                                                                        \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##gemv_v2(cublasHandle_t handle, cublasOperation_t on_a, int m, int n,                  \
                                         const void* alpha, const void* a, int leading, const void* x, int x_step,     \
                                         const void* beta, void* y, int y_step) {                                      \
    const int rows = on_a == CUBLAS_OP_N ? m : n, columns = on_a == CUBLAS_OP_N ? n : m;                               \
    require_valid(x_step != 0 && y_step != 0);                                                                         \
    return multiply(handle,                                                                                            \
                    (Product){rows, columns > 0, columns, 1, factor(handle, alpha, type),                              \
                              matrix(a, type, on_a, rows, columns, leading, 0), vector(x, type, columns, x_step),      \
                              factor(handle, beta, type), vector(y, type, rows, y_step)});                             \
  }
VECTOR_FUNCTIONS(S, CUDA_R_32F)
VECTOR_FUNCTIONS(D, CUDA_R_64F)
