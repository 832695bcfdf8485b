#include "model/coding.hpp"

#include <algorithm>

namespace hopfit {
namespace {

// Calls link(parameter, same parameter without v, f_v(level)) for every variable v and term that holds it.
// A change of coding is one such step a variable, and the steps of different variables commute.
template <class Link>
void for_each_link(const TermSet& terms, const Frequencies& frequencies, const Link& link) {
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    const auto frequency = frequencies[v];
    for (const TermId t : terms.containing(v)) {
      const auto term = terms[t];
      if (term.size() == 1) continue;
      std::size_t position = term.size() - 1;
      std::size_t stride = 1;
      for (; term[position] != v; --position) stride *= terms.levels(term[position]) - 1;
      std::size_t facet = terms.offset(terms.without(t, position));
      if (terms.parameter_count(t) == 1) {  // the loops' set-up would cost more than this
        link(terms.offset(t), facet, frequency[1]);
        continue;
      }
      const std::size_t end = terms.offset(t + 1);
      for (std::size_t parameter = terms.offset(t); parameter < end; facet += stride) {
        for (std::size_t level = 1; level < frequency.size(); ++level) {
          const double f = frequency[level];
          for (std::size_t i = 0; i < stride; ++i) link(parameter + i, facet + i, f);
          parameter += stride;
        }
      }
    }
  }
}

void shift_parameters(const TermSet& terms, const Frequencies& frequencies, double sign,
                      std::span<double> x) {
  for_each_link(terms, frequencies,
                [&](std::size_t upper, std::size_t lower, double f) { x[lower] += sign * f * x[upper]; });
}

void shift_gradient(const TermSet& terms, const Frequencies& frequencies, double sign, std::span<double> x) {
  for_each_link(terms, frequencies,
                [&](std::size_t upper, std::size_t lower, double f) { x[upper] += sign * f * x[lower]; });
}

}  // namespace

Frequencies uniform_frequencies(const TermSet& terms) {
  Frequencies frequencies;
  for (const std::uint32_t levels : terms.levels()) {
    for (std::uint32_t level = 0; level < levels; ++level) frequencies.add(1.0 / levels);
    frequencies.end_list();
  }
  return frequencies;
}

void centre(const TermSet& terms, const Frequencies& frequencies, std::span<double> parameters) {
  shift_parameters(terms, frequencies, 1, parameters);
}

void uncentre(const TermSet& terms, const Frequencies& frequencies, std::span<double> parameters) {
  shift_parameters(terms, frequencies, -1, parameters);
}

void uncentre_gradient(const TermSet& terms, const Frequencies& frequencies, std::span<double> gradient) {
  shift_gradient(terms, frequencies, 1, gradient);
}

void centre_gradient(const TermSet& terms, const Frequencies& frequencies, std::span<double> gradient) {
  shift_gradient(terms, frequencies, -1, gradient);
}

void cell_parameters(const TermSet& terms, TermId term, std::vector<std::size_t>& parameters) {
  const auto variables = terms[term];
  parameters.resize(terms.cell_count(term));
  for (std::size_t cell = 0; cell < parameters.size(); ++cell) {
    TermId subterm = term;
    std::size_t index = 0;
    std::size_t stride = 1;
    for (std::size_t position = variables.size(), rest = cell; position-- > 0;) {
      const std::size_t levels = terms.levels(variables[position]);
      const std::size_t level = rest % levels;
      rest /= levels;
      if (level == 0) {
        subterm = terms.without(subterm, position);
      } else {
        index += (level - 1) * stride;
        stride *= levels - 1;
      }
    }
    parameters[cell] = subterm == kNoTerm ? terms.parameter_count() : terms.offset(subterm) + index;
  }
}

void sum_to_zero_table(const TermSet& terms, TermId term, std::span<const double> uniformly_centred,
                       std::vector<double>& table) {
  table.assign(terms.cell_count(term), 0);
  for (std::size_t index = 0; index < terms.parameter_count(term); ++index) {
    std::size_t cell = 0;
    for (std::size_t position = terms[term].size(), rest = index, stride = 1; position-- > 0;) {
      const std::size_t levels = terms.levels(terms[term][position]);
      cell += (rest % (levels - 1) + 1) * stride;
      rest /= levels - 1;
      stride *= levels;
    }
    table[cell] = uniformly_centred[terms.offset(term) + index];
  }
  for_each_line(terms, term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum += table[first + i * stride];
    for (std::size_t i = 0; i < length; ++i) table[first + i * stride] -= sum / static_cast<double>(length);
  });
}

}  // namespace hopfit
