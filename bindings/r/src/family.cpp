// The calls for models of alignments.
#include "hopfit/family.hpp"

#include "calls.hpp"
#include "handle.hpp"
#include "running.hpp"
#include "words.hpp"

namespace hopfit::r {
namespace {

// A file is read later, off R's thread.
class GivenAlignment {
 public:
  explicit GivenAlignment(SEXP given)
      : paths_(texts_of(field(given, "file"))),
        values_{texts_of(field(given, "names")), texts_of(field(given, "sequences"))} {}

  Alignment read() const { return paths_.empty() ? values_ : read_alignment(paths_[0]); }

 private:
  std::vector<std::string> paths_;
  Alignment values_;
};

}  // namespace

sexp call::couplings(SEXP alignment, SEXP options) {
  FamilyOptions family;
  const Runner run(options, family);
  const GivenAlignment given(alignment);
  return made(run([&](Session& session) { return hopfit::couplings(given.read(), family, session); }));
}

sexp call::mutants(SEXP model, SEXP sequence, SEXP list) {
  MutantQuery query{.list_source = "`mutants`"};
  if (list != R_NilValue) query.list = texts_of(list);
  std::optional<GivenAlignment> given;
  if (sequence != R_NilValue) given.emplace(sequence);
  const Model& used = model_of(model);
  const MutantEffects effects = Runner()([&](Session& session) {
    if (given) query.sequence = given->read();
    return hopfit::mutants(used, query, session);
  });
  return record({"table"_nm = columns_of(effects.table), "notes"_nm = in_r_words(effects.notes),
                 "warnings"_nm = in_r_words(effects.warnings)});
}

sexp call::score_sequences(SEXP model, SEXP alignment, SEXP options) {
  Computing unused;
  const Runner run(options, unused);
  const GivenAlignment given(alignment);
  const Model& used = model_of(model);
  return scores_of(run([&](Session& session) { return hopfit::score(used, given.read(), session); }));
}

}  // namespace hopfit::r
