// Block encodings for the tensors of GGUF files. The reader of those files asks for each by its
// name.
#include "crosscast/sdk/plugin.hpp"

#include <cstdint>
#include <cstring>
#include <memory>

#include "blocks.hpp"
#include "crosscast/sdk/kernel_table.hpp"

namespace crosscast::gguf {
namespace {

class Plugin final : public sdk::Plugin {
 public:
  Plugin() {
    add<Centred<Nibbles, 8>>("gguf.q4_0");
    add<FromMinimum<Nibbles>>("gguf.q4_1");
    add<Centred<FiveBitCodes, 16>>("gguf.q5_0");
    add<FromMinimum<FiveBitCodes>>("gguf.q5_1");
    add<Centred<SignedBytes, 0>>("gguf.q8_0");
    add<Q4K>("gguf.q4_k");
    add<Q5K>("gguf.q5_k");
    add<Q6K>("gguf.q6_k");
    add<Mxfp4>("gguf.mxfp4");
  }

  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? kernels_.extension() : nullptr;
  }

 private:
  template <class Block>
  void add(const char* name) {
    const auto decode = [](const std::uint8_t* bytes, std::int64_t count, float* values) {
      for (std::int64_t k = 0; k < count; ++k) {
        Block block;  // A copy, which the compiler knows that no value overwrites.
        std::memcpy(&block, bytes + k * sizeof(Block), sizeof(Block));
        block.decode(values + k * Block::elements);
      }
    };
    kernels_.add_block_encoding(name, Block::elements, sizeof(Block), decode);
  }

  sdk::KernelTable kernels_;
};

}  // namespace
}  // namespace crosscast::gguf

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::sdk::initialize(host, sink, [](const crosscast::sdk::Host& started) {
    started.register_plugin(std::make_unique<crosscast::gguf::Plugin>());
  });
}
