#include "command_line.hpp"

#include <charconv>

#include <CLI/CLI.hpp>

#include "crosscast/error.hpp"
#include "crosscast/formats/printable.hpp"

namespace crosscast::cli {
namespace {

std::string dtypes_help() {
  constexpr std::size_t width = 80;
  std::string text = "Dtypes:";
  std::size_t room = 0;
  for (const DType dtype : all_dtypes) {
    if (dtype.name().size() >= room) {
      text += "\n ";
      room = width;
    }
    text.append(" ").append(dtype.name());
    room -= dtype.name().size() + 1;
  }
  return text +
         "\n  Short names such as f16, bf16, f32 and F8_E4M3 work too, in any letter case.\n";
}

std::string schemes_help() {
  std::string text = "\nSchemes:\n ";
  for (const std::string& name : scheme_names()) text += ' ' + name;
  return text + '\n';
}

constexpr const char* input_help =
    "A model folder, a shard index, or a .safetensors, .npy, .npz, .gguf, .pt, .pth or .bin file";

constexpr const char* modes_help = R"(
Modes:
  exact      Fail if a value would change
  checked    Round, and fail if a value is out of range (the default)
  saturate   Round, and stop at the nearest finite value
  unchecked  Let integers wrap and floats overflow to infinity
)";

constexpr const char* convert_examples = R"(
Examples:
  crosscast convert model.safetensors small.safetensors --dtype bf16
  crosscast convert model.safetensors small.safetensors --dtype f16 --skip '*norm*'
  crosscast convert model.safetensors wte.npy --only wte.weight
  crosscast convert my-model my-model-nvfp4 --quantize nvfp4
  crosscast convert my-model-nvfp4 restored --dtype bf16

Exit status: 0 done; 1 a value did not fit; 2 anything else.)";

constexpr const char* inspect_examples = R"(
Examples:
  crosscast inspect my-model
  crosscast inspect my-model --dtype f16                       What would overflow or vanish
  crosscast inspect my-model --quantize nvfp4 --html cost.html)";

constexpr const char* diff_example = R"(Example:
  crosscast diff my-model my-model-fp8 --tolerance 0.03

Exit status: 0 they agree within the tolerance; 1 they do not; 2 anything else.)";

constexpr const char* explain_example = R"(
Example:
  crosscast explain --from cpu:f32 --to cuda:1:bf16)";

constexpr const char* conform_examples = R"(Examples:
  crosscast conform --plugin build/libcrosscast_acme.so
  crosscast conform --device opencl:1 --depth quick --only 'entry/*/float16'

Exit status: 0 no case failed; 1 one did; 2 the suite could not run, or tested nothing.)";

/// Unlike CLI11's own binding, this tells an empty value from none, so that an unset shell variable
/// is an error rather than a default.
CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& description) {
  return app.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, description);
}

/// CLI11 would wrap a negative number, and saturate one that is too large.
std::string check_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  const bool is_valid = error == std::errc() && end == text.data() + text.size();
  return is_valid ? "" : "a seed is a whole number from 0 to 2^64 - 1";
}

void add_mode(CLI::App& command, std::string& mode) {
  command.add_option("--mode", mode, "What to do with a value that does not fit")->type_name("M");
}

void add_config(CLI::App& command, CommandLine& line) {
  add_optional(command, "--config", line.settings.config,
               "A JSON file that chooses backends (default: $CROSSCAST_CONFIG)")
      ->type_name("FILE");
}

void add_path(CLI::App& command, const char* name, std::string& path, const char* description) {
  command.add_option(name, path, description)->type_name("")->required();
}

void add_reading(CLI::App& command, ConversionArguments& arguments) {
  command.add_flag("--raw", arguments.raw, "Take codes and scales for ordinary tensors");
  add_optional(command, "--input-dtype", arguments.input_dtype,
               "What a .npy of type V2, V1 or f1 really holds")
      ->type_name("D");
}

void add_conversion(CLI::App& command, ConversionArguments& arguments) {
  add_optional(command, "--dtype", arguments.dtype,
               "The new type of a .npy, or of the floating-point and the quantised tensors")
      ->type_name("D");
  add_optional(command, "--rounding", arguments.rounding,
               "nearest, toward_zero, up, down or stochastic (default: nearest, but toward_zero to "
               "an integer)")
      ->type_name("R");
  command.add_option("--seed", arguments.seed, "What stochastic rounding draws by (default: 0)")
      ->type_name("N")
      ->check(check_seed);
  auto* quantize = add_optional(command, "--quantize", arguments.quantize,
                                "A scheme for the weights of linear layers")
                       ->type_name("SCHEME");
  command
      .add_option_function<std::int64_t>(
          "--group-size", [&arguments](std::int64_t size) { arguments.group_size = size; },
          "The weights that share a scale in int4 (default: 128)")
      ->type_name("N")
      ->needs(quantize);
  add_optional(command, "--scales", arguments.scales,
               "best, which may search for them (the default), or amax")
      ->type_name("HOW")
      ->needs(quantize);
  command.add_option("--only", arguments.only, "Convert just these tensors, of whatever type")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  command.add_option("--skip", arguments.skip, "Leave these tensors as they are")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  add_reading(command, arguments);
}

void add_report(CLI::App& command, ReportArguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON, for programs");
  add_optional(command, "--html", arguments.html, "Also write a page with tables and charts")
      ->type_name("FILE");
}

void describe(CLI::App& command, ConvertArguments& arguments) {
  add_path(command, "IN", arguments.input, input_help);
  add_path(command, "OUT", arguments.output,
           "A .safetensors, .npy or .npz file, or a new folder; it appears whole or not at all");
  add_conversion(command, arguments.conversion);
  add_mode(command, arguments.mode);
  add_optional(command, "--device", arguments.device,
               "Where to convert: cpu, cuda, opencl:1, auto (default: cpu)")
      ->type_name("DEV");
  command.footer(dtypes_help() + schemes_help() + modes_help + convert_examples);
}

void describe(CLI::App& command, InspectArguments& arguments) {
  add_path(command, "IN", arguments.input, input_help);
  add_conversion(command, arguments.conversion);
  add_report(command, arguments.report);
  command.footer(dtypes_help() + schemes_help() + inspect_examples);
}

void describe(CLI::App& command, DiffArguments& arguments) {
  add_path(command, "A", arguments.first, input_help);
  add_path(command, "B", arguments.second, "Likewise, in any format");
  command
      .add_option("--tolerance", arguments.tolerance,
                  "The relative RMS error that each tensor may have (default: 0)")
      ->type_name("T");
  add_reading(command, arguments.conversion);
  add_report(command, arguments.report);
  command.footer(diff_example);
}

void describe(CLI::App& command, DevicesArguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON, for programs");
}

void describe(CLI::App& command, ExplainArguments& arguments) {
  command.add_option("--from", arguments.from, "The source")->type_name("DEV:DTYPE")->required();
  command.add_option("--to", arguments.to, "The destination")->type_name("DEV:DTYPE")->required();
  add_mode(command, arguments.mode);
  command.footer(dtypes_help() + modes_help + explain_example);
}

void describe(CLI::App& command, ConformArguments& arguments) {
  auto* plugin = add_optional(command, "--plugin", arguments.plugin, "A plugin to load and test")
                     ->type_name("FILE");
  const auto add_list = [&](const char* name, auto& list, const char* type, const char* help) {
    return command.add_option(name, list, help)->type_name(type)->allow_extra_args(false);
  };
  add_list("--option", arguments.options, "NAME=VALUE", "One of that plugin's options")
      ->needs(plugin);
  add_optional(command, "--device", arguments.device,
               "The device to test (default: the plugin's first)")
      ->type_name("DEV");
  add_list("--only", arguments.only, "GLOB", "Run just these cases or groups; repeat it for more");
  add_list("--skip", arguments.skip, "GLOB", "Leave these out; repeat it for more");
  command.add_option("--depth", arguments.depth, "How much time to spend (default: standard)")
      ->check(CLI::IsMember({"quick", "standard", "thorough"}));
  command.add_option("--seed", arguments.seed, "For the random inputs (default: 0)")
      ->type_name("N");
  command.add_option("--jobs", arguments.jobs, "Processes that share the cases (default: 1)")
      ->check(CLI::Range(1, 256));
  command
      .add_option("--timeout", arguments.timeout,
                  "Seconds until a case counts as hung (default: 600)")
      ->check(CLI::Range(1, 86'400));
  command.add_flag("--huge", arguments.huge, "Add the cases that need 4.1 GiB on the device");
  command.add_flag("--list", arguments.list, "Name the cases, and run none");
  command.add_flag("--json", arguments.json, "Print JSON, for programs");
  command.footer(conform_examples);
}

/// `arguments` becomes the line's command if this is the one that is named.
template <class Arguments>
void add_command(CLI::App& app, CommandLine& line, Arguments& arguments, const std::string& name,
                 const std::string& description) {
  CLI::App& command = *app.add_subcommand(name, description);
  describe(command, arguments);
  add_config(command, line);
  command.callback([&line, &arguments] { line.command = arguments; });
}

/// CLI11 would list them backwards.
std::string describe_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  if (!app.get_subcommands().empty() || extras.front().starts_with('-'))
    return "did not expect " + detail::some_names(extras);
  return "there is no command " + formats::in_quotes(extras.front()) +
         (extras.front().find("quanti") != std::string::npos
              ? "; convert quantises with --quantize, and dequantises with --dtype"
              : "");
}

[[noreturn]] void throw_usage_error(const CLI::App& app, const std::string& mistake) {
  std::string program = app.get_name();
  for (const CLI::App* command : app.get_subcommands()) program += ' ' + command->get_name();
  throw Error(ErrorCode::invalid_argument,
              formats::printable(mistake) + "; see `" + program + " --help`");
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, const char* const* argv) {
  CommandLine line;
  ConvertArguments convert;
  InspectArguments inspect;
  DiffArguments diff;
  DevicesArguments devices;
  ExplainArguments explain;
  ConformArguments conform;

  CLI::App app(
      "Moves arrays between datatypes, layouts and devices, and says so when a value does "
      "not fit.",
      "crosscast");
  app.set_version_flag("--version", "crosscast " + std::string(version()));
  app.require_subcommand(0, 1);
  add_command(app, line, convert, "convert", "Convert, quantise or dequantise a file or a model");
  add_command(app, line, inspect, "inspect",
              "List the tensors, or tell what a conversion would cost");
  add_command(app, line, diff, "diff", "Compare two files or models by value");
  add_command(app, line, devices, "devices", "List the devices, and why a backend has none");
  add_command(app, line, explain, "explain", "Show the route that a copy would take");
  add_command(app, line, conform, "conform", "Test a device or a plugin against the rules");
  add_config(app, line);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ExtrasError&) {
    throw_usage_error(app, describe_extras(app));
  } catch (const CLI::ParseError& error) {
    throw_usage_error(app, error.what());
  }
  if (app.get_subcommands().empty()) {
    throw_usage_error(app, "name a command: convert, inspect, diff, devices, explain or conform");
  }
  return line;
}

}  // namespace crosscast::cli
