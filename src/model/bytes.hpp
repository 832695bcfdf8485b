#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <optional>
#include <utility>
#include "hopfit/error.hpp"
#include "hopfit/variable.hpp"

// Values as bytes, for messages between ranks. A type takes part by being trivially copyable, a string,
// vector, pair or optional of such types, or by listing its members:
//   template <class A> void transfer(A& a) { a(x, y); }
namespace hopfit {

using Bytes = std::vector<std::byte>;

template <class T>
concept Resizable = requires(T sequence) { sequence.resize(0); };

class ByteWriter {
 public:
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  void raw(const void* data, std::size_t size) {
    const auto* first = static_cast<const std::byte*>(data);
    bytes_.insert(bytes_.end(), first, first + size);
  }
  /// Makes room at once, so that a large message is not copied as it grows.
  void expect(std::size_t more) { bytes_.reserve(bytes_.size() + more); }
  Bytes take() { return std::move(bytes_); }

 private:
  void put(const std::vector<bool>& flags) { put(std::vector<std::uint8_t>(flags.begin(), flags.end())); }
  void put(const LevelNames& levels) { put(levels.list()); }
  template <class A, class B>
  void put(const std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const T& value) {
    if constexpr (Resizable<T>) {
      put(static_cast<std::uint64_t>(value.size()));
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        raw(value.data(), value.size() * sizeof(typename T::value_type));
      } else {
        for (const auto& item : value) put(item);
      }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      raw(&value, sizeof value);
    } else {
      const_cast<T&>(value).transfer(*this);  // one member list serves both directions
    }
  }

  Bytes bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  void raw(void* data, std::size_t size) {
    require(size, 1);
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }
  bool done() const { return rest_.empty(); }

 private:
  void require(std::uint64_t count, std::size_t item_size) const {
    if (count > rest_.size() / item_size) throw RunError("a stored or received record is cut short");
  }

  void get(std::vector<bool>& flags) {
    std::vector<std::uint8_t> bytes;
    get(bytes);
    flags.assign(bytes.begin(), bytes.end());
  }
  void get(LevelNames& levels) { get(levels.edit()); }
  template <class A, class B>
  void get(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void get(std::optional<T>& value) {
    bool present = false;
    get(present);
    value.reset();
    if (present) get(value.emplace());
  }
  template <class T>
  void get(T& value) {
    if constexpr (Resizable<T>) {
      using Item = typename T::value_type;
      std::uint64_t size = 0;
      get(size);
      require(size, std::is_trivially_copyable_v<Item> ? sizeof(Item) : 1);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<Item>) {
        raw(value.data(), size * sizeof(Item));
      } else {
        for (auto& item : value) get(item);
      }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      raw(&value, sizeof value);
    } else {
      value.transfer(*this);
    }
  }

  std::span<const std::byte> rest_;
};

template <class... T>
Bytes to_bytes(const T&... values) {
  ByteWriter writer;
  writer(values...);
  return writer.take();
}

template <class T>
T from_bytes(std::span<const std::byte> bytes) {
  T value{};
  ByteReader reader(bytes);
  reader(value);
  return value;
}

}  // namespace hopfit
