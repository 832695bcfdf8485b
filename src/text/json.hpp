#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hopfit {

/// A JSON value whose objects keep their order.
/// It keeps nlohmann/json, which is slow to compile, in one file.
///
///     Json run = Json::object({{"format", 1}, {"method", "two-hop"}});
///     run.add("notes", notes);
class Json {
 public:
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  // NOLINTBEGIN(google-explicit-constructor): values convert, so that documents read like JSON
  Json();  ///< null
  Json(bool value);
  Json(double value);  ///< NaN and the infinities are written as null
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  Json(Array items);
  template <std::integral T>
  Json(T value);
  template <class T>
  Json(const std::vector<T>& items);
  // NOLINTEND(google-explicit-constructor)

  static Json object();
  static Json object(Object members);
  /// Throws InputError, naming `source`.
  static Json parse(std::string_view text, std::string_view source);

  /// Appends a member to an object, without looking for an earlier one of that name.
  Json& add(std::string key, Json value);
  /// Replaces a member of an object, or appends it.
  Json& set(std::string key, Json value);

  /// The member with this key; null if there is none, or if this is no object.
  const Json& operator[](std::string_view key) const;
  bool is_null() const { return value_.index() == 0; }
  bool is_number() const;
  bool is_string() const { return std::holds_alternative<std::string>(value_); }
  /// These throw InputError for a value of another type.
  bool boolean() const;
  double number() const;
  const std::string& string() const;
  const Array& items() const;
  const Object& members() const;

  /// Indented, with a final newline.
  std::string dump() const;

 private:
  friend struct JsonConverter;

  std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Array, Object> value_;
};

struct Json::Member {
  std::string key;
  Json value;
};

// These need Member to be complete.
template <std::integral T>
Json::Json(T value) : value_(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value}) {}
template <class T>
Json::Json(const std::vector<T>& items) : Json(Array(items.begin(), items.end())) {}

}  // namespace hopfit
