// Readers of options' values, and makers of the usual kinds of option. All throw InputError for a bad value.
#pragma once

#include "cli/options/options.hpp"

namespace gpubmc::cli {

// `known` are the right values, if they can be listed.
[[noreturn]] void expected(std::string_view what, std::string_view got, const std::vector<std::string>& known = {});

uint32_t integer(std::string_view text, uint32_t low, uint32_t high = UINT32_MAX);
double seconds(std::string_view text);
std::string joined(const std::vector<std::string>& words, std::string_view separator);

template <class T>
using Choices = std::vector<std::pair<std::string_view, T>>;

Choices<FindingKind> finding_kinds();

template <class T>
std::vector<std::string> words_of(const Choices<T>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.emplace_back(choice.first);
  return words;
}

template <class T>
T choose(const Choices<T>& choices, std::string_view text) {
  for (const auto& [word, value] : choices) {
    if (word == text) return value;
  }
  expected("one of " + joined(words_of(choices), ", "), text, words_of(choices));
}

// `field` maps the settings to a reference to what the option sets.
template <class T, class Field>
Option choice(OptionGroup group, const std::string& names, const Choices<T>& choices, const std::string& help,
              Field field) {
  return {group, names, joined(words_of(choices), "|"), help,
          [=](Settings& settings, const std::string& text) { field(settings) = choose(choices, text); }};
}

template <class Field>
Option flag(OptionGroup group, const std::string& names, const std::string& help, const Field& field) {
  return {group, names, "", help, [=](Settings& settings, const std::string& text) {
            if (text != kBareFlag) expected("no value", text);
            field(settings) = true;
          }};
}

}  // namespace gpubmc::cli
