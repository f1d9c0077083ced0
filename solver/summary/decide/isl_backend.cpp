#include "solver/summary/decide/isl_backend.hpp"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <new>

namespace gpubmc::summary {
namespace {

isl_val* to_isl(isl_ctx* context, Int number) {
  const Int size = magnitude(number);
  isl_val* value = isl_val_int_from_chunks(context, 1, sizeof size, &size);
  return number < 0 ? isl_val_neg(value) : value;
}

// It lies within its column's bounds, and so fits.
std::optional<Int> from_isl(isl_val* owned) {
  const std::unique_ptr<isl_val, decltype(&isl_val_free)> value(owned, isl_val_free);
  Int size = 0;
  if (!value || isl_val_get_abs_num_chunks(value.get(), sizeof size, &size) != isl_stat_ok) return std::nullopt;
  return isl_val_is_neg(value.get()) == isl_bool_true ? -size : size;
}

// The constants are its first column.
isl_mat* matrix_of(isl_ctx* context, const std::vector<Row>& rows, bool equations, size_t columns) {
  const auto count = static_cast<unsigned>(std::ranges::count(rows, equations, &Row::is_equation));
  isl_mat* matrix = isl_mat_alloc(context, count, columns + 1);
  int at = 0;
  const auto set = [&](size_t column, Int number) {
    matrix = number == static_cast<int>(number)
                 ? isl_mat_set_element_si(matrix, at, static_cast<int>(column), static_cast<int>(number))
                 : isl_mat_set_element_val(matrix, at, static_cast<int>(column), to_isl(context, number));
  };
  for (const Row& row : rows) {
    if (row.is_equation != equations) continue;
    for (size_t column = 0; column <= columns; ++column) set(column, 0);
    set(0, row.constant);
    for (const auto& [column, factor] : row.entries) set(column + 1, factor);
    ++at;
  }
  return matrix;
}

}  // namespace

IslBackend::IslBackend() : context_(isl_ctx_alloc(), isl_ctx_free) {
  if (!context_) throw std::bad_alloc();
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
}

Solution IslBackend::solve(const LinearSystem& system, unsigned operations) {
  isl_ctx* context = context_.get();
  isl_ctx_set_max_operations(context, operations);
  isl_ctx_reset_operations(context);
  isl_ctx_reset_error(context);
  const size_t columns = system.bounds.size();
  std::vector<Row> rows = system.rows;
  for (uint32_t column = 0; column < columns; ++column) {
    rows.push_back({{{column, 1}}, -system.bounds[column].low});
    rows.push_back({{{column, -1}}, system.bounds[column].high});
  }
  isl_basic_set* set = isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(context, 0, columns), matrix_of(context, rows, true, columns),
      matrix_of(context, rows, false, columns), isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
  const std::unique_ptr<isl_point, decltype(&isl_point_free)> point(isl_basic_set_sample_point(set), isl_point_free);
  if (!point || isl_ctx_last_error(context) != isl_error_none) return {};
  if (isl_point_is_void(point.get()) == isl_bool_true) return {Answer::No};
  Solution solution{Answer::Yes};
  for (size_t column = 0; column < columns; ++column) {
    const std::optional<Int> value =
        from_isl(isl_point_get_coordinate_val(point.get(), isl_dim_set, static_cast<int>(column)));
    if (!value) return {};
    solution.values.push_back(*value);
  }
  return solution;
}

}  // namespace gpubmc::summary
