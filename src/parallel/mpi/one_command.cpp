#include "parallel/mpi/one_command.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "parallel/crew.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

/// One word of a command, with the file that it names, if any.
struct CommandWord {
  std::string text;
  std::string path{};
  std::uint64_t size = 0;
  std::int64_t written = 0;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(text, path, size, written);
  }
};

CommandWord look_up_word(const std::string& text) {
  namespace fs = std::filesystem;
  const fs::path path = text.starts_with("--") ? text.substr(text.find('=') + 1) : text;
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {text};
  return {text, fs::absolute(path, error), fs::file_size(path, error),
          fs::last_write_time(path, error).time_since_epoch().count()};
}

// A worker may lack a file, have a copy at the same path, or see the master's by another path.
std::optional<std::string> first_difference(const std::vector<CommandWord>& own,
                                            const std::vector<CommandWord>& other) {
  for (std::size_t i = 0; i < std::max(own.size(), other.size()); ++i) {
    const auto word = [i](const auto& words) { return i < words.size() ? quote(words[i].text) : "nothing"; };
    if (i >= own.size() || i >= other.size() || own[i].text != other[i].text)
      return fmt::format("{} where rank 0 has {}", word(other), word(own));
    const CommandWord& a = own[i];
    const CommandWord& b = other[i];
    if (!a.path.empty() && !b.path.empty() && a.path != b.path &&
        (a.size != b.size || a.written != b.written))
      return fmt::format("the file {} where rank 0 has {}", b.path, a.path);
  }
  return {};
}

}  // namespace

std::optional<std::string> compare_commands(const Session& session, const std::vector<std::string>& words) {
  Transport* const transport = Crew::of(session).transport.get();
  if (transport == nullptr) return {};
  std::vector<CommandWord> own(words.size());
  std::ranges::transform(words, own.begin(), look_up_word);
  if (transport->rank() != 0) {
    transport->send({0, Tag::kResult, 0, to_bytes(own)});
    return {};
  }
  std::map<int, std::string> differences;
  for (int heard = 1; heard < session.ranks(); ++heard) {
    const Message message = await_message(*transport);
    if (const auto difference = first_difference(own, from_bytes<std::vector<CommandWord>>(message.body)))
      differences[message.peer] = *difference;
  }
  if (differences.empty()) return {};
  return fmt::format(
      "these {} ranks work together on one command, but rank {} has {}. Give them all the same, or set "
      "HOPFIT_MPI=0 so that each runs its own",
      session.ranks(), differences.begin()->first, differences.begin()->second);
}

}  // namespace hopfit
