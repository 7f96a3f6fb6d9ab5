// `inspect` and `diff`.
#include "commands.hpp"

#include <iostream>

#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"
#include "progress_bar.hpp"
#include "reports/findings.hpp"
#include "warning.hpp"

namespace crosscast::cli {
namespace {

using Kind = Findings::Kind;

/// A slip of the hand must not put a page in place of a model.
void check_page_name(const ReportArguments& arguments) {
  if (!arguments.html) return;
  if (arguments.html->starts_with("--"))
    throw Error(ErrorCode::invalid_argument,
                "--html takes a file's name, and not " + formats::printable(*arguments.html));
  const std::filesystem::path extension = std::filesystem::path(*arguments.html).extension();
  std::error_code ignored;
  if (extension == ".html" || extension == ".htm" ||
      !std::filesystem::exists(*arguments.html, ignored))
    return;
  throw Error(ErrorCode::invalid_argument,
              formats::printable(*arguments.html) +
                  ": exists, and is not named as a page is; give --html a name that ends in .html");
}

template <class Work>
detail::Report with_progress(formats::ConvertOptions options, const Work& work) {
  ProgressBar bar;
  options.on_progress = [&](const formats::Progress& progress) {
    bar.update(progress);
    return true;
  };
  return work(options);
}

void present(Findings& findings, const ReportArguments& arguments) {
  if (findings.kind != Kind::listing) findings.sort_worst_first();
  for (const std::string& warning : findings.report.warnings) warn(warning);
  if (arguments.html) detail::write_text(*arguments.html, page_of(findings));
  arguments.json ? print_json(findings, std::cout) : print_table(findings, std::cout);
}

}  // namespace

void run(const Runtime& runtime, const InspectArguments& arguments) {
  check_page_name(arguments.report);
  const ConversionArguments& conversion = arguments.conversion;
  const std::optional<std::string>& goal =
      conversion.quantize ? conversion.quantize : conversion.dtype;
  if (!goal && !(conversion.only.empty() && conversion.skip.empty()))
    throw Error(ErrorCode::invalid_argument,
                "--only and --skip choose what is converted, so they need --dtype or --quantize");
  Findings findings{
      goal ? Kind::conversion : Kind::listing, arguments.input + (goal ? " as " + *goal : ""),
      with_progress(conversion.options(runtime), [&](const formats::ConvertOptions& options) {
        return detail::inspect(runtime, arguments.input, options,
                               arguments.report.html.has_value());
      })};
  present(findings, arguments.report);
}

ExitStatus run(const Settings& settings, const DiffArguments& arguments) {
  check_page_name(arguments.report);
  if (!(arguments.tolerance >= 0))
    throw Error(ErrorCode::invalid_argument, "--tolerance must be a number that is 0 or more");
  const Runtime runtime(settings.load_config());
  Findings findings{Kind::comparison, arguments.first + " beside " + arguments.second,
                    with_progress(arguments.conversion.options(runtime),
                                  [&](const formats::ConvertOptions& options) {
                                    return detail::diff(runtime, arguments.first, arguments.second,
                                                        options, arguments.report.html.has_value());
                                  }),
                    arguments.tolerance};
  present(findings, arguments.report);
  return findings.all_agree() ? ExitStatus::done : ExitStatus::refused;
}

}  // namespace crosscast::cli
