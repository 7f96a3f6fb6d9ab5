#include "backend/host_extensions.hpp"

#include <string_view>

#include "crosscast/abi_vocabulary.h"
#include "crosscast/detail/interruptible.hpp"
#include "crosscast/sdk/detail/interrupts.hpp"
#include "crosscast/sdk/detail/text.hpp"
#include "crosscast/sdk/dtype_table.hpp"

namespace crosscast::detail {
namespace {

// These follow the ABI as it grows, unlike the answers that xc_host_knows gives for 0.1.0.
constexpr xc_mode last_mode = XC_MODE_WITH_ROUNDING;
constexpr xc_node_kind last_node_kind = XC_NODE_ROUND;

std::int32_t knows(xc_term_kind kind, std::uint32_t number) noexcept {
  const bool is_known = (kind == XC_TERM_DTYPE && sdk::is_builtin(number)) ||
                        (kind == XC_TERM_MODE && number <= last_mode) ||
                        (kind == XC_TERM_NODE_KIND && number != 0 && number <= last_node_kind);
  return is_known ? 1 : 0;
}

constexpr xc_vocabulary vocabulary{sizeof(xc_vocabulary), &knows};
constexpr sdk::detail::Interrupts interrupts{sizeof(interrupts), &Interruptible::is_interrupted};

}  // namespace

const void* host_extension(const xc_host* /*host*/, const char* name) noexcept {
  const std::string_view wanted = sdk::detail::text_or_empty(name);
  if (wanted == XC_HOST_EXTENSION_VOCABULARY) return &vocabulary;
  if (wanted == sdk::detail::interrupts_extension) return &interrupts;
  return nullptr;
}

}  // namespace crosscast::detail
