#pragma once

#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "support/environment.hpp"

// Readers for the files of tests/data/vectors.
namespace relume::test {

using Words = std::vector<std::string>;

// The lines of a text file, without its comments and its column rules.
inline std::vector<Words> vector_lines(const std::string& name) {
  std::ifstream file(data_file("vectors/" + name));
  std::vector<Words> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    std::erase(lines.back(), "|");
  }
  EXPECT_FALSE(lines.empty()) << name << " is missing or empty";
  return lines;
}

template <class Value>
std::vector<Value> values_in(Bytes bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

template <class Value>
std::vector<Value> vector_values(const std::string& name) {
  return values_in<Value>(MappedFile(data_file("vectors/" + name)).bytes());
}

}  // namespace relume::test
