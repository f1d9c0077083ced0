// Which runners of a state may still access some bytes.
#pragma once

#include "solver/protocol/search/moves.hpp"

namespace gpubmc::protocol {

class Futures {
 public:
  explicit Futures(Catalogue& catalogue) : catalogue_(catalogue) {}

  // Those that may change it.
  std::vector<Runner> writers(const State& state, WordId word);
  // Those that may conflict with it.
  std::vector<Runner> rivals(const State& state, FootprintId footprint);

 private:
  // The accesses of one kind that a step makes to an object.
  struct Reach {
    ObjectId object{};
    encoder::ByteRange bytes;
    uint32_t chain = 0;
    bool writes = false;
    bool is_strong = false;
    uint64_t changed_bits = 0;  // of a word

    std::pair<ObjectId, bool> kind() const { return {object, writes}; }
  };
  using Reaches = std::vector<Reach>;  // by kind

  static void add(Reaches& reaches, const Step& step);
  const Reaches& of(LocalId local);
  template <class Matches>
  std::vector<ClassId> classes_with(ObjectId object, Matches matches);
  template <class Matches>
  void add_runners(std::vector<Runner>& runners, const State& state, const std::vector<ClassId>& classes,
                   ObjectId object, bool only_writes, Matches matches);

  Catalogue& catalogue_;
  std::unordered_map<ObjectId, std::vector<std::pair<ClassId, Reach>>> by_object_;  // at the start
  std::unordered_map<LocalId, Reaches> by_local_;
  std::unordered_map<WordId, std::vector<ClassId>> writing_classes_;
  std::map<std::tuple<ObjectId, int64_t, int64_t, bool, bool>, std::vector<ClassId>> conflicting_classes_;
  std::unordered_map<FootprintId, std::vector<std::pair<Reach, const std::vector<ClassId>*>>> rival_classes_;
};

}  // namespace gpubmc::protocol
