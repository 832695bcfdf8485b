#pragma once

// The characters of aligned sequences, which are ASCII in every locale.
namespace hopfit {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_small(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_gap_mark(char c) { return c == '-' || c == '.'; }
constexpr char capital_of(char c) { return is_small(c) ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char small_of(char c) { return is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace hopfit
