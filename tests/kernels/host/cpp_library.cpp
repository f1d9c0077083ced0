// Every assertion here also holds when the program is compiled and run natively, with libstdc++.
// gpubmc: --std c++17 --stdin tests/kernels/host/numbers.txt -- tests/kernels/host/numbers.txt => verified
// gpubmc: -DREACHES_THE_END --stdin tests/kernels/host/numbers.txt -- tests/kernels/host/numbers.txt => assertion at 79
#include <algorithm>
#include <cassert>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <unordered_map>
#include <vector>

static void streams(const char* path) {
  int count;
  long big;
  double real;
  std::string word, line;
  assert(std::cin >> count >> big >> real >> word);
  assert(count == 3 && big == -5000000000 && real == 0.25 && word == "apple");
  assert(!(std::cin >> count) && count == 0 && !std::cin.eof());
  std::cin.clear();
  assert(std::getline(std::cin, line) && line == "last line" && !std::getline(std::cin, line) && std::cin.eof());

  std::ifstream file(path);
  for (count = 0; file.is_open() && file >> word;) ++count;
  assert(count == 6);
  std::ofstream dropped("/dev/null");
  dropped << word << 1 << std::endl;
  std::cout << std::setw(3) << word << std::endl;

  std::stringstream text;
  text << -12 << ' ' << std::setfill('0') << std::setw(4) << std::hex << 255 << std::dec << " " << 1.5 << word;
  text << std::fixed << std::setprecision(2) << 2.0f << std::endl;
  assert(text.str() == "-12 00ff 1.5line2.00\n" && text >> count && count == -12);
  std::istringstream fields("a,bc");
  assert(std::getline(fields, word, ',') && word == "a" && fields.get() == 'b' && fields.peek() == 'c');
}

static void containers() {
  std::vector<int> numbers;
  for (const int number : {5, 2, 8, 1, 9, 3}) numbers.push_back(number);
  std::map<int, std::string> names;
  for (const int number : numbers) names[number] = std::to_string(number);
  for (const int number : {5, 1, 9}) names.erase(number);
  std::string joined;
  for (const auto& [number, name] : names) joined += name + " and then ";
  assert(joined == "2 and then 3 and then 8 and then " && names.rbegin()->first == 8 && std::stoi(joined) == 2);
  std::sort(numbers.begin(), numbers.end());
  std::list<int> list(numbers.begin(), numbers.end());
  list.splice(list.begin(), list, std::prev(list.end()));
  list.pop_back();
  assert(list.front() == 9 && list.back() == 5);
  std::unordered_map<std::string, int> counts;
  for (int at = 0; at < 20; ++at) ++counts[std::string(1, 'a' + at % 15)];
  assert(counts.size() == 15 && counts["c"] == 2 && *std::make_shared<int>(4) == 4);
}

static void numbers() {
  std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  std::mt19937 generator(5489);
  assert(generator() == 3499211612u);
  assert(std::to_string(std::uniform_real_distribution<float>(0, 2)(generator)) == "0.270954");
}

int main(int, char** argv) {
  const auto start = std::chrono::steady_clock::now();
  streams(argv[1]);
  containers();
  numbers();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
#ifdef REACHES_THE_END
  assert(false);
#endif
}
