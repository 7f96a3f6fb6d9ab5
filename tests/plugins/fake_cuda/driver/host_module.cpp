#include "host_module.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "embedded/kernel_interface.hpp"
#include "embedded/shim.hpp"
#include "refusal.hpp"
#include "support/temporary_directory.hpp"
#include "translation.hpp"

namespace fake_cuda {
namespace {

namespace fs = std::filesystem;
using crosscast::testing::TemporaryDirectory;
using Words = std::vector<std::string>;

/// A misaligned access traps.
const Words compile_options{"-std=c++17",
                            "-O1",
                            "-w",
                            "-pipe",
                            "-shared",
                            "-fPIC",
                            "-nostdlib",
                            "-lc",
                            "-lm",
                            "-fvisibility=hidden",
                            "-fno-exceptions",
                            "-fno-strict-aliasing",
                            "-ffp-contract=off",
                            "-fsanitize=alignment",
                            "-fsanitize-undefined-trap-on-error"};

std::string read(const fs::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

/// Gives the file that the compiler made.
fs::path run_compiler(const TemporaryDirectory& folder, const std::string& source, Words words) {
  fs::path output = folder.path() / "output";
  const fs::path log = folder.path() / "log";
  words.insert(words.begin(), {HOST_COMPILER, folder.write("module.cpp", source), "-o", output});
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  const int error =
      ::posix_spawn(&child, HOST_COMPILER, &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);

  int status = 0;
  if (error != 0 || ::waitpid(child, &status, 0) != child || status != 0) {
    throw Refusal{CUDA_ERROR_INVALID_IMAGE, HOST_COMPILER " failed:\n" + read(log)};
  }
  return output;
}

fs::path compiled_object(const std::string& source, int architecture) {
  const std::string shim =
      std::string(crosscast::embedded::kernel_interface).append(crosscast::embedded::shim);
  const std::string definition = "-D__CUDA_ARCH__=" + std::to_string(architecture * 10);

  const std::string identity = BUILDER_DIGEST + definition + shim + source;
  fs::path object =
      fs::path(OBJECT_DIRECTORY) / (std::to_string(std::hash<std::string>()(identity)) + ".so");
  if (fs::exists(object)) return object;

  const TemporaryDirectory folder;
  const std::string expanded = read(run_compiler(folder, source, {"-E", "-P", definition}));
  const fs::path output = run_compiler(folder, shim + translate(expanded), compile_options);
  // It appears whole, since another test process may be looking for it.
  const fs::path unfinished = object.string() + "." + std::to_string(::getpid());
  fs::create_directories(object.parent_path());
  fs::copy_file(output, unfinished, fs::copy_options::overwrite_existing);
  fs::rename(unfinished, object);
  return object;
}

}  // namespace

HostModule::HostModule(const std::string& source, int architecture)
    : library_(::dlopen(compiled_object(source, architecture).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!library_) throw Refusal{CUDA_ERROR_INVALID_IMAGE, ::dlerror()};
}

const KernelEntry* HostModule::find(const std::string& kernel) const {
  return static_cast<const KernelEntry*>(::dlsym(library_.get(), ("entry_" + kernel).c_str()));
}

void HostModule::Close::operator()(void* library) const { ::dlclose(library); }

}  // namespace fake_cuda
