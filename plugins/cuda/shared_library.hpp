// Libraries that are loaded at run time, so that the plugin starts on a machine without them.
#pragma once

#include <filesystem>
#include <string>

namespace crosscast::cuda {

/// It is never unloaded: NVIDIA's libraries leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// Takes a path, or a bare name for the system to look up. Fails with XC_UNAVAILABLE.
  explicit SharedLibrary(const std::string& name);

  /// Where it was found.
  const std::filesystem::path& file() const { return file_; }
  /// Fails with XC_UNAVAILABLE.
  void* symbol(const char* name) const;

 private:
  void* handle_;
  std::filesystem::path file_;
};

/// One of a library's functions, which knows its name for the sake of error messages.
template <class Signature>
class Function {
 public:
  Function(const SharedLibrary& library, const char* name)
      : address_(reinterpret_cast<Signature*>(library.symbol(name))), name_(name) {}

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    return address_(arguments...);
  }
  const char* name() const { return name_; }

 private:
  Signature* address_;
  const char* name_;
};

/// Declares a function as a member of a table whose first member is `library`. `version` ends the
/// symbol, where NVIDIA's header renames the function: cuMemAlloc is cuMemAlloc_v2.
#define CROSSCAST_IMPORT(function, version, ...) \
  Function<__VA_ARGS__> function{library, #function version};

/// Declares one enumerator.
#define CROSSCAST_CONSTANT(name, value) name = value,

}  // namespace crosscast::cuda
