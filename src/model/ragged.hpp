#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace hopfit {

/// A list of lists in two allocations.
template <class T>
class Ragged {
 public:
  Ragged() = default;
  Ragged(std::initializer_list<std::initializer_list<T>> lists) {
    for (const auto& list : lists) push_back(list);
  }

  /// Builds `lists` lists from `emit(add)`, which is called twice and calls add(list, item) for each item.
  template <class Emit>
  static Ragged grouped(std::size_t lists, const Emit& emit) {
    Ragged result;
    result.starts_.assign(lists + 2, 0);
    emit([&](std::size_t list, const T&) { ++result.starts_[list + 2]; });
    for (std::size_t i = 2; i < result.starts_.size(); ++i) result.starts_[i] += result.starts_[i - 1];
    result.items_.resize(result.starts_.back());
    emit([&](std::size_t list, const T& item) { result.items_[result.starts_[list + 1]++] = item; });
    result.starts_.pop_back();
    return result;
  }

  std::size_t size() const { return starts_.size() - 1; }
  bool empty() const { return size() == 0; }
  std::span<const T> operator[](std::size_t list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }
  std::span<T> edit(std::size_t list) {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }
  /// Where a list begins in items().
  std::size_t start(std::size_t list) const { return starts_[list]; }
  std::span<const T> items() const { return items_; }

  void push_back(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    end_list();
  }
  void push_back(std::initializer_list<T> list) { push_back(std::span<const T>(list.begin(), list.size())); }
  /// Adds an item to the list that the next end_list() closes.
  void add(const T& item) { items_.push_back(item); }
  void end_list() { starts_.push_back(items_.size()); }
  void clear() {
    items_.clear();
    starts_.resize(1);
  }

  bool operator==(const Ragged&) const = default;
  template <class Archive>
  void transfer(Archive& archive) {
    archive(starts_, items_);
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<T> items_;
};

}  // namespace hopfit
