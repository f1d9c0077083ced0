#pragma once

#include <utility>

namespace gpubmc::summary {

// Puts a variable back as it was, however the scope is left.
template <class T>
class Restorer {
 public:
  Restorer(T& variable, T value) : variable_(variable), kept_(std::exchange(variable, std::move(value))) {}
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer() { variable_ = std::move(kept_); }

 private:
  T& variable_;
  T kept_;
};

}  // namespace gpubmc::summary
