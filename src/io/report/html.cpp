#include "io/report/html.hpp"

namespace hopfit {

std::string Html::safe(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c != '&' && c != '<' && c != '>' && c != '"' && c != '\'') {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

}  // namespace hopfit
