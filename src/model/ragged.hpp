#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <vector>

namespace hopfit {

/// A list of lists in two allocations, with under 2^32 items in all.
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
    std::size_t count = 0;
    emit([&](std::size_t list, const T&) {
      ++result.starts_[list + 2];
      ++count;
    });
    for (std::size_t i = 2; i < result.starts_.size(); ++i) result.starts_[i] += result.starts_[i - 1];
    result.items_.resize(as_start(count));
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
    constexpr std::size_t kShort = 4;  // quicker to copy than a call of memmove
    if (list.size() <= kShort) {
      for (const T& item : list) add(item);
    } else {
      items_.insert(items_.end(), list.begin(), list.end());
    }
    end_list();
  }
  void push_back(std::initializer_list<T> list) { push_back(std::span<const T>(list.begin(), list.size())); }
  /// Adds an item to the list that the next end_list() closes.
  void add(const T& item) { items_.push_back(item); }
  void end_list() { starts_.push_back(as_start(items_.size())); }
  void reserve(std::size_t lists, std::size_t items) {
    starts_.reserve(lists + 1);
    items_.reserve(items);
  }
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
  static std::uint32_t as_start(std::size_t items) {
    if (items > UINT32_MAX) throw std::length_error("a list has over 2^32 items; use a smaller model");
    return static_cast<std::uint32_t>(items);
  }

  std::vector<std::uint32_t> starts_{0};
  std::vector<T> items_;
};

}  // namespace hopfit
