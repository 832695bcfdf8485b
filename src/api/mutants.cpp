#include "family/mutants.hpp"

#include "api/saved_model.hpp"
#include "io/alignment/mutant_list.hpp"
#include "io/csv/write_rows.hpp"
#include "io/file/text_input.hpp"
#include "io/file/whole_file.hpp"

namespace hopfit {

std::vector<std::string> read_mutants(const std::string& path) {
  return parse_mutant_list(path, read_text(path));
}

MutantEffects mutants(const MutantsOptions& options) {
  WholeFile out("mutants", options.out, options.force, {options.model, options.sequence, options.list});
  MutantQuery query{.list_source = options.list};
  if (!options.sequence.empty()) query.sequence = read_alignment(options.sequence);
  if (!options.list.empty()) query.list = read_mutants(options.list);
  MutantEffects effects = mutants(read_stored_model(options.model), query);
  write_frame(effects.table, out.staging());
  out.commit();
  return effects;
}

}  // namespace hopfit
