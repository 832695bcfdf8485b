#include <fmt/core.h>

#include "api/figure.hpp"
#include "api/plmc_files.hpp"
#include "api/saved_model.hpp"
#include "family/family_content.hpp"
#include "hopfit/error.hpp"
#include "hopfit/files.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "io/models/exports.hpp"
#include "io/models/uai.hpp"
#include "io/report/groups_file.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

ExportFormat format_by_extension(const std::filesystem::path& path) {
  const std::string extension = fold_case(path.extension().string());
  if (extension == ".uai") return ExportFormat::kUai;
  if (extension == ".graphml") return ExportFormat::kGraphMl;
  if (extension == ".dot" || extension == ".gv") return ExportFormat::kDot;
  if (extension == ".svg") return ExportFormat::kSvg;
  if (extension == ".csv") return ExportFormat::kQgraph;
  if (extension == ".params" || extension == ".model") return ExportFormat::kPlmc;
  throw InputError(fmt::format(
      "the name {} does not tell the format; end it in .uai, .graphml, .dot, .svg, .csv or .params, or "
      "give --format",
      quote(path.string())));
}

void write_as(ExportFormat format, const ModelContent& content, const std::filesystem::path& path,
              std::vector<std::string>& notes, const VariableGroups& groups = {}) {
  const bool needs_terms =
      format != ExportFormat::kPlmc && format != ExportFormat::kCouplings && format != ExportFormat::kSvg;
  const Distribution& model = (needs_terms ? content.in_full() : content).model;
  if (format == ExportFormat::kGraphMl || format == ExportFormat::kQgraph) note_unsigned_edges(model, notes);
  switch (format) {
    case ExportFormat::kByExtension:
    case ExportFormat::kUai:
      return write_uai(model, path);
    case ExportFormat::kGraphMl:
      return write_graphml(model, path);
    case ExportFormat::kDot:
      return write_dot(model, path);
    case ExportFormat::kQgraph:
      return write_weight_matrix(model, path);
    case ExportFormat::kSumToZero:
      return write_sum_to_zero(model, path);
    case ExportFormat::kSpin:
      return write_spin_coding(model, path);
    case ExportFormat::kPlmc:
      return write_plmc_parameters(family_of(content, "plmc's format"), path);
    case ExportFormat::kCouplings:
      return write_plmc_couplings(family_of(content, "plmc's format"), path);
    case ExportFormat::kSvg:
      return write_file(path, figure_of(content, groups));
  }
}

}  // namespace

ExportFormat export_model(const Model& model, const std::string& path, ExportFormat format, bool force) {
  std::vector<std::string> notes;
  return export_model(model, path, format, force, notes);
}

ExportFormat export_model(const Model& model, const std::string& path, ExportFormat format, bool force,
                          std::vector<std::string>& notes) {
  if (format == ExportFormat::kByExtension) format = format_by_extension(path);
  WholeFile out("export", path, force, {});
  write_as(format, ModelContent::stored(model), out.staging(), notes);
  out.commit();
  return format;
}

ExportFormat export_model(const ExportOptions& options) {
  std::vector<std::string> notes;
  return export_model(options, notes);
}

ExportFormat export_model(const ExportOptions& options, std::vector<std::string>& notes) {
  const ExportFormat format =
      options.format == ExportFormat::kByExtension ? format_by_extension(options.out) : options.format;
  const bool is_figure = format == ExportFormat::kSvg;
  if (!is_figure && !options.groups.empty()) reject("--groups colours a figure; end the name in .svg");
  WholeFile out("export", options.out, options.force, {options.model, options.groups});
  const ModelContent content =
      read_stored_model(options.model, is_figure ? ModelParts::kAll : ModelParts::kDistribution);
  note_cautions(content, notes);
  std::vector<std::string> warnings;
  write_as(format, content, out.staging(), warnings,
           read_variable_groups(options.groups, content.model.variables, notes));
  for (const std::string& warning : warnings) notes.push_back("Warning: " + warning);
  out.commit();
  return format;
}

}  // namespace hopfit
