#include "crosscast/runtime.hpp"

namespace crosscast {

std::string_view version() { return CROSSCAST_VERSION; }

}  // namespace crosscast
