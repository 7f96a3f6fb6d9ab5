#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler.hpp"
#include "context.hpp"
#include "crosscast/kit/driver.hpp"

namespace crosscast::cuda {

/// What can be learnt of a device without opening it.
struct Hardware {
  int ordinal;
  CUdevice device;
  int architecture;  ///< 90 for sm_90.
  int multiprocessors;
  /// Whether the host may touch managed memory while a kernel runs. Where it may not, doing so
  /// kills the process, and any thread may be running one.
  bool has_managed_memory;
};

class Driver final : public kit::Driver {
 public:
  /// Without NVRTC the device still opens, and the host stages all that needs a kernel.
  Driver(const DriverApi& api, const Hardware& hardware,
         const std::vector<std::string>& nvrtc_libraries);

  /// Empty if it has one.
  const std::string& why_no_compiler() const { return why_no_compiler_; }

  const Context& context() const { return context_; }
  /// Lets another device reach this one's memory directly, if the hardware can. If not, the driver
  /// takes copies between the two through the host.
  void share_memory_with(const Context& peer);

  const kit::Target& target() const override { return target_; }

  void* allocate(kit::MemoryKind kind, std::int64_t size) override;
  void release(kit::MemoryKind kind, void* handle) noexcept override;
  std::int64_t inspect_memory(kit::MemoryKind kind, void* handle) override;

  kit::CompileResult compile(const kit::CompileRequest& request) override;
  std::unique_ptr<kit::Program> load(const std::string& binary) override;

  std::unique_ptr<kit::Queue> create_queue() override;
  std::unique_ptr<kit::Queue> wrap_queue(void* handle) override;

  void* native_handle(std::string_view name) override;

 private:
  void require_support(kit::MemoryKind kind) const;

  Hardware hardware_;
  Context context_;
  kit::Target target_;
  std::optional<Compiler> compiler_;
  std::string why_no_compiler_;

  std::mutex mutex_;
  std::set<CUdevice> peers_;  ///< Those that have asked for access, whether or not they got it.
};

}  // namespace crosscast::cuda
