#include "text/string_pool.hpp"

#include <bit>

#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

std::uint32_t short_hash(std::string_view text) {
  return static_cast<std::uint32_t>(hash_bytes(text.data(), text.size()));
}

}  // namespace

StringPool::StringPool(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 16)) {}

std::size_t StringPool::locate(std::string_view text, std::uint32_t hash) const {
  for (std::size_t i = hash;; ++i) {
    i &= slots_.size() - 1;
    if (slots_[i].id == kFree || (slots_[i].hash == hash && (*this)[slots_[i].id] == text)) return i;
  }
}

std::pair<std::uint32_t, bool> StringPool::add(std::string_view text) {
  if (2 * size() >= slots_.size()) grow();
  const std::uint32_t hash = short_hash(text);
  Slot& slot = slots_[locate(text, hash)];
  if (slot.id != kFree) return {slot.id, false};
  slot = {hash, static_cast<std::uint32_t>(size())};
  strings_.push_back(std::span(text));
  return {slot.id, true};
}

std::optional<std::uint32_t> StringPool::find(std::string_view text) const {
  const std::uint32_t id = slots_[locate(text, short_hash(text))].id;
  return id == kFree ? std::nullopt : std::optional(id);
}

void StringPool::grow() {
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.id != kFree) slots_[locate((*this)[slot.id], slot.hash)] = slot;
  }
}

}  // namespace hopfit
