#include "hopfit/family.hpp"

#include "native.hpp"

namespace hopfit::python {
namespace {

using Texts = std::vector<std::string>;

Model fit_alignment(Runner& runner, const Alignment& alignment, const FamilyOptions& options) {
  return runner([&](Session& session) { return couplings(alignment, options, session); });
}

py::tuple mutant_effects(Runner& runner, const Model& model, std::optional<Alignment> sequence,
                         std::optional<Texts> list) {
  const MutantQuery query{std::move(sequence), std::move(list), "`mutants`"};
  const MutantEffects effects = runner([&](Session& session) { return mutants(model, query, session); });
  return py::make_tuple(to_columns(effects.table), to_texts(effects.notes), to_texts(effects.warnings));
}

py::dict score_sequences(Runner& runner, const Model& model, const Alignment& sequences) {
  return to_scores(runner([&](Session& session) { return score(model, sequences, session); }));
}

py::object potts_array(const Model& model, bool of_pairs) {
  const PottsParameters potts = potts_parameters(model);
  return to_array(of_pairs ? potts.couplings : potts.fields);
}

}  // namespace

void bind_family(py::module_& module) {
  py::class_<Alignment>(module, "Alignment")
      .def(py::init([](Texts names, Texts sequences, std::string source) {
        return Alignment{std::move(names), std::move(sequences), std::move(source)};
      }))
      .def_static("read", [](Runner& runner, const std::string& path) {
        return runner([&](Session&) { return read_alignment(path); });
      });
  module.def("couplings", fit_alignment)
      .def("mutants", mutant_effects)
      .def("read_mutants", read_mutants)
      .def("score_sequences", score_sequences)
      .def("is_family", is_family)
      .def("potts_array", potts_array);
}

}  // namespace hopfit::python
