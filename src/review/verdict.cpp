#include <algorithm>
#include <bit>

#include "review/sections.hpp"

namespace hopfit {
namespace {

// "for a, b and c"
std::string purposes_text(int purposes, const char* conjunction) {
  constexpr std::pair<Purpose, const char*> kPhrases[] = {{kForSizes, "its effect sizes"},
                                                          {kForMarkedSizes, "the marked estimates"},
                                                          {kForIntervals, "its intervals"},
                                                          {kForStructure, "its independences"},
                                                          {kForPrediction, "its predictions"}};
  std::string text;
  for (const auto& [purpose, phrase] : kPhrases) {
    if ((purposes & purpose) == 0) continue;
    purposes &= ~purpose;
    text.append(text.empty() ? "for " : purposes == 0 ? conjunction : ", ").append(phrase);
  }
  return text;
}

std::string verdict_text(int supported, int ruled_out) {
  if ((ruled_out & kForAnything) == kForAnything) return "Do not rely on this model as it stands.";
  if ((supported | ruled_out) == 0) return "Nothing here shows how far this model can be trusted.";
  const int trusted = supported & ~ruled_out & ~kForPairs;
  const bool has_pairs_only = (supported & kForPairs) != 0 && ((supported | ruled_out) & kForStructure) == 0;
  const int unchecked = kForAnything & ~supported & ~ruled_out & ~(has_pairs_only ? kForStructure : 0);
  std::string text;
  if (trusted != 0) text = "This model can be trusted " + purposes_text(trusted, " and ");
  if (ruled_out != 0)
    text +=
        (text.empty() ? "This model cannot be trusted " : ", but not ") + purposes_text(ruled_out, " or ");
  if (unchecked != 0)
    text += (text.empty() ? "This model was not checked " : "; it was not checked ") +
            purposes_text(unchecked, " or ");
  if (has_pairs_only) text += "; its independences were checked only in pairs";
  return text + ".";
}

}  // namespace

void give_verdict(ReportContent& content) {
  std::ranges::stable_sort(content.checks, {}, [](const ReportCheck& check) {
    return std::pair(check.verdict, -std::popcount(static_cast<unsigned>(check.purposes)));
  });
  int supported = 0;
  int ruled_out = 0;
  for (const ReportCheck& check : content.checks)
    (check.verdict == ReportCheck::Verdict::kFine ? supported : ruled_out) |= check.purposes;
  content.verdict = verdict_text(supported, ruled_out);
}

}  // namespace hopfit
