// A sparse array over the bytes of one object. Its cells are as large as the accesses so far allow, and split when a
// smaller or misaligned access comes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace gpubmc::encoder {

template <class Cell>
class Cells {
 public:
  unsigned granule() const { return 1U << shift_; }

  // `part(cell, from, size)` gives the cell for those bytes of a larger one.
  template <class Part>
  void fit(unsigned granule, Part part) {
    if (granule >= this->granule()) return;
    const unsigned old_granule = this->granule();
    Cells finer;
    finer.shift_ = static_cast<unsigned>(std::countr_zero(granule));
    for_each([&](int64_t offset, const Cell& cell) {
      for (unsigned from = 0; from < old_granule; from += granule) finer[offset + from] = part(cell, from, granule);
    });
    *this = std::move(finer);
  }

  [[gnu::always_inline]] Cell& operator[](int64_t offset) {
    const int64_t number = offset >> shift_;
    const auto page = static_cast<uint64_t>(number >> kPageBits);
    Page* const known = page < first_pages_.size() ? first_pages_[page] : page == recent_number_ ? recent_ : nullptr;
    return (known != nullptr ? *known : find(page))[number & (kPageSize - 1)];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [number, page] : pages_) {
      for (int64_t at = 0; at < kPageSize; ++at) {
        if (!(*page)[at].empty()) visit((number * kPageSize + at) * granule(), (*page)[at]);
      }
    }
  }

 private:
  static constexpr int kPageBits = 4;
  static constexpr int64_t kPageSize = 1 << kPageBits;
  using Page = std::array<Cell, kPageSize>;

  // Enough for any block's shared memory, in words.
  static constexpr uint64_t kIndexedPages = 4096;

  [[gnu::noinline]] Page& find(uint64_t number) {
    std::unique_ptr<Page>& page = pages_[static_cast<int64_t>(number)];
    if (!page) page = std::make_unique<Page>();
    if (number < std::min<uint64_t>(kIndexedPages, 8 * pages_.size()) && number >= first_pages_.size())
      first_pages_.resize(number + 1);
    if (number < first_pages_.size()) first_pages_[number] = page.get();
    recent_number_ = number;
    return *(recent_ = page.get());
  }

  unsigned shift_ = 3;
  std::unordered_map<int64_t, std::unique_ptr<Page>> pages_;
  std::vector<Page*> first_pages_;  // by number; null until looked for
  uint64_t recent_number_ = 0;
  Page* recent_ = nullptr;
};

}  // namespace gpubmc::encoder
