#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

namespace hopfit {

/// What is declared of a variable's levels. From kLinear on, its edges are products of scores.
enum class Scale : std::uint8_t {
  kNominal,    ///< nothing, though levels that are all numbers still have their order
  kOrdered,    ///< they have an order, and its edges are full tables
  kLinear,     ///< ordinal, with a linear trend
  kQuadratic,  ///< ordinal, with a quadratic trend too
  kNumeric,    ///< its edges are linear in its values
};

/// A variable's levels, which read as a vector of strings does. Copies share the strings until one is edited,
/// since millions of variables may have the same levels.
class LevelNames {
 public:
  using List = std::vector<std::string>;
  using value_type = std::string;
  using const_iterator = List::const_iterator;

  LevelNames() = default;
  // NOLINTBEGIN(google-explicit-constructor): it stands for the vector
  LevelNames(List names) : names_(std::make_shared<List>(std::move(names))) {}
  LevelNames(std::initializer_list<std::string> names) : LevelNames(List(names)) {}
  operator const List&() const { return list(); }
  // NOLINTEND(google-explicit-constructor)

  const List& list() const {
    static const List kNone;
    return names_ ? *names_ : kNone;
  }
  /// The reference is good until this object is next copied.
  List& edit() {
    if (names_.use_count() != 1) names_ = std::make_shared<List>(list());
    return *names_;
  }
  void push_back(std::string name) { edit().push_back(std::move(name)); }

  std::size_t size() const { return names_ ? names_->size() : 0; }
  bool empty() const { return size() == 0; }
  const std::string& operator[](std::size_t level) const { return (*names_)[level]; }
  const std::string& at(std::size_t level) const { return list().at(level); }
  const_iterator begin() const { return list().begin(); }
  const_iterator end() const { return list().end(); }

  friend bool operator==(const LevelNames& a, const LevelNames& b) {
    return a.names_ == b.names_ || a.list() == b.list();
  }

 private:
  std::shared_ptr<List> names_;
};

/// A categorical variable. Its first level is the baseline. With fewer than two levels it has no parameter.
struct Variable {
  std::string name;
  LevelNames levels;
  Scale scale = Scale::kNominal;
  std::vector<double> scores{};  ///< by level, unless nominal: its rank from 1, or its value if numeric

  bool operator==(const Variable&) const = default;
};

}  // namespace hopfit
