// Plain data as bytes, for another process of the same build. The fields of a struct are found, not listed, so one that
// is added to a report cannot be left behind.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "core/execution/verdict.hpp"

namespace gpubmc::cli::wire {

struct Damaged : std::logic_error {
  Damaged() : std::logic_error("a message from another process is damaged") {}
};

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(*-explicit-*)
};

template <class T, class... Fields>
consteval size_t field_count() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return field_count<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <class T>
auto fields_of(T& value) {
  constexpr size_t kCount = field_count<std::remove_const_t<T>>();
  static_assert(kCount >= 1 && kCount <= 14, "add a line for this number of fields");
#define GPUBMC_FIELDS(count, ...)    \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = value;     \
    return std::tie(__VA_ARGS__);    \
  }
  GPUBMC_FIELDS(1, a)
  GPUBMC_FIELDS(2, a, b)
  GPUBMC_FIELDS(3, a, b, c)
  GPUBMC_FIELDS(4, a, b, c, d)
  GPUBMC_FIELDS(5, a, b, c, d, e)
  GPUBMC_FIELDS(6, a, b, c, d, e, f)
  GPUBMC_FIELDS(7, a, b, c, d, e, f, g)
  GPUBMC_FIELDS(8, a, b, c, d, e, f, g, h)
  GPUBMC_FIELDS(9, a, b, c, d, e, f, g, h, i)
  GPUBMC_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  GPUBMC_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  GPUBMC_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  GPUBMC_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  GPUBMC_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
#undef GPUBMC_FIELDS
}

// A Conclusion is carried as it is: it was verdict_from() that made it, in the other process.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Conclusion>;
template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
void write(std::string& bytes, const T& value) {
  const auto write_all = [&](const auto&... parts) { (write(bytes, parts), ...); };
  if constexpr (Scalar<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    write(bytes, value.size());
    bytes += value;
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::map>) {
    write(bytes, value.size());
    for (const auto& item : value) write(bytes, item);
  } else if constexpr (kIs<T, std::optional>) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else if constexpr (kIs<T, std::variant>) {
    write(bytes, value.index());
    std::visit(write_all, value);
  } else if constexpr (TupleLike<T>) {
    std::apply(write_all, value);
  } else {
    std::apply(write_all, fields_of(value));
  }
}

// These throw Damaged.
std::string_view take(std::string_view& bytes, size_t count);
size_t take_size(std::string_view& bytes);
// A view in a report is of a literal, and so lasts as long as the process. So does this.
std::string_view lasting(std::string_view text);

template <class T>
void read(std::string_view& bytes, T& value) {
  const auto read_all = [&](auto&... parts) { (read(bytes, parts), ...); };
  if constexpr (Scalar<T>) {
    std::memcpy(static_cast<void*>(&value), take(bytes, sizeof value).data(), sizeof value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = take(bytes, take_size(bytes));
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    value = lasting(take(bytes, take_size(bytes)));
  } else if constexpr (kIs<T, std::vector>) {
    for (size_t left = take_size(bytes); left > 0; --left) read(bytes, value.emplace_back());
  } else if constexpr (kIs<T, std::map>) {
    for (size_t left = take_size(bytes); left > 0; --left) {
      typename T::key_type key{};
      read(bytes, key);
      read(bytes, value[key]);
    }
  } else if constexpr (kIs<T, std::optional>) {
    if (take(bytes, 1)[0] != 0) read(bytes, value.emplace());
  } else if constexpr (kIs<T, std::variant>) {
    const size_t index = take_size(bytes);
    if (index >= std::variant_size_v<T>) throw Damaged();
    [&]<size_t... kAt>(std::index_sequence<kAt...>) {
      ((kAt == index ? read(bytes, value.template emplace<kAt>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (TupleLike<T>) {
    std::apply(read_all, value);
  } else {
    std::apply(read_all, fields_of(value));
  }
}

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  write(bytes, value);
  return bytes;
}

template <class T>
T decode(std::string_view bytes) {
  T value{};
  read(bytes, value);
  if (!bytes.empty()) throw Damaged();
  return value;
}

}  // namespace gpubmc::cli::wire
