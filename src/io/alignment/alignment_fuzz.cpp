#include <algorithm>

#include "io/alignment/alignment_file.hpp"
#include "testing/fuzz.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

testing::FuzzSeeds alignment_seeds() {
  return {"#3\t1\n>ss_pred\nCHH\n>a/2-5 one\r\nAcD\r\n-\r\n>b\nA.EF\n", "ACGU\nAC-U\n",
          "# STOCKHOLM 1.0\n#=GS a DE x\na/1-4 AC\nb A.\n#=GC RF x.\n\na/1-4 D~\nb EF\n#=GC RF xx\n//\n"};
}

void check_alignment(std::string_view input) {
  const Alignment alignment = parse_alignment(TextInput("family.sto", input));
  testing::ensure(alignment.names.size() == alignment.sequences.size(), "every sequence has a name");
  testing::ensure(std::ranges::all_of(alignment.names, is_text), "names are text");
  for (const std::string& sequence : alignment.sequences)
    testing::ensure(sequence.find_first_of(" \t\r\n") == std::string::npos, "sequences have no spaces");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Alignment, hopfit::alignment_seeds(), hopfit::check_alignment)
