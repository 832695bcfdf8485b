#include "text/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/wording.hpp"

namespace hopfit {

struct JsonConverter {
  using Document = nlohmann::ordered_json;
  static constexpr int kMaxDepth = 64;

  static Document document(const Json& json) { return std::visit(JsonConverter{}, json.value_); }
  Document operator()(std::monostate /*null*/) const { return nullptr; }
  Document operator()(const auto& scalar) const { return scalar; }
  Document operator()(const Json::Array& items) const {
    Document array = Document::array();
    for (const Json& item : items) array.push_back(document(item));
    return array;
  }
  Document operator()(const Json::Object& members) const {
    Document::object_t object;  // a vector; its own insertion searches every earlier key
    object.reserve(members.size());
    for (const auto& [key, value] : members) object.emplace_back(key, document(value));
    return object;
  }

  static Json value(const Document& from) {
    if (from.is_boolean()) return from.get<bool>();
    if (from.is_number_unsigned()) return from.get<std::uint64_t>();
    if (from.is_number_integer()) return from.get<std::int64_t>();
    if (from.is_number()) return from.get<double>();
    if (from.is_string()) return from.get<std::string>();
    if (from.is_null()) return {};
    Json::Array items;
    Json object = Json::object();
    for (auto item = from.begin(); item != from.end(); ++item) {
      if (from.is_array()) items.push_back(value(*item));
      if (from.is_object()) object.add(item.key(), value(*item));
    }
    return from.is_array() ? Json(std::move(items)) : std::move(object);
  }

  template <class T>
  static const T& as(const Json& json, const char* type) {
    if (const T* held = std::get_if<T>(&json.value_)) return *held;
    reject("a JSON file is damaged: a value that should be {} is not", type);
  }
};

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(Array items) : value_(std::move(items)) {}

Json Json::object() { return object({}); }

Json Json::object(Object members) {
  Json json;
  json.value_ = std::move(members);
  return json;
}

Json Json::parse(std::string_view text, std::string_view source) {
  using Document = JsonConverter::Document;
  const auto limit_depth = [&](int depth, Document::parse_event_t, Document&) {
    if (depth > JsonConverter::kMaxDepth) reject("{} is nested too deeply", source);
    return true;
  };
  try {
    return JsonConverter::value(Document::parse(text, limit_depth));
  } catch (const Document::exception& error) {
    reject("{} is not valid JSON: {}", source, error.what());
  }
}

Json& Json::add(std::string key, Json value) {
  std::get<Object>(value_).push_back({std::move(key), std::move(value)});
  return *this;
}

Json& Json::set(std::string key, Json value) {
  auto& object = std::get<Object>(value_);
  const auto member = std::ranges::find(object, key, &Member::key);
  if (member == object.end()) return add(std::move(key), std::move(value));
  member->value = std::move(value);
  return *this;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const auto* object = std::get_if<Object>(&value_);
  if (object == nullptr) return null;
  const auto member = std::ranges::find(*object, key, &Member::key);
  return member == object->end() ? null : member->value;
}

bool Json::is_number() const {
  return std::holds_alternative<std::int64_t>(value_) || std::holds_alternative<std::uint64_t>(value_) ||
         std::holds_alternative<double>(value_);
}

double Json::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*whole);
  if (const auto* whole = std::get_if<std::uint64_t>(&value_)) return static_cast<double>(*whole);
  return JsonConverter::as<double>(*this, "a number");
}

bool Json::boolean() const { return JsonConverter::as<bool>(*this, "true or false"); }
const std::string& Json::string() const { return JsonConverter::as<std::string>(*this, "text"); }
const Json::Array& Json::items() const { return JsonConverter::as<Array>(*this, "a list"); }
const Json::Object& Json::members() const { return JsonConverter::as<Object>(*this, "an object"); }

std::string Json::dump() const {
  // A file's path need not be UTF-8.
  const auto on_bad_text = JsonConverter::Document::error_handler_t::replace;
  return JsonConverter::document(*this).dump(2, ' ', false, on_bad_text) + '\n';
}

}  // namespace hopfit
