#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/learn.hpp"
#include "hopfit/options.hpp"
#include "hopfit/use.hpp"

// For front ends: the options by name, and messages in parts that each can put in its own words.
namespace hopfit {

/// Sets the option that the program calls --NAME, with - or _ between its words, from the text of its value.
/// A flag's is "true" or "false". A list grows at each call. Returns false for any other name, or one of a
/// file, and throws InputError for a bad value.
bool set_option(EstimatorOptions& options, std::string_view name, std::string_view value);
bool set_option(SelectionOptions& options, std::string_view name, std::string_view value);
bool set_option(Computing& options, std::string_view name, std::string_view value);
bool set_option(DataOptions& options, std::string_view name, std::string_view value);
bool set_option(ExportOptions& options, std::string_view name, std::string_view value);

/// "junction tree", "belief propagation" or "sampling".
const char* source_name(QueryOutcome::Source source);

/// A part of a note, a warning or an error.
struct Phrase {
  enum class Kind : std::uint8_t {
    kText,     ///< plain words, and all of the user's own
    kOption,   ///< such as "max-degree", with any value that follows it
    kFlag,     ///< an option that is turned on, such as "refine"
    kTable,    ///< one of Model::table_names(), or "run" for run.json
    kCommand,  ///< such as "score"
  };

  Kind kind = Kind::kText;
  std::string text;
  std::string value{};
  bool is_number = false;  ///< the value
};

/// Messages are kept in the program's words, so that any front end can show those of any saved model.
std::vector<Phrase> phrases_of(std::string_view message);

}  // namespace hopfit
