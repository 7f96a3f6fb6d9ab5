#include "corrections.hpp"

#include "embedded/correction_forms.hpp"
#include "embedded/edge_cases.hpp"
#include "embedded/intel_corrections.hpp"
#include "embedded/pocl_corrections.hpp"
#include "handles.hpp"

namespace crosscast::opencl {

std::string corrections_for(cl_device_id device) {
  const auto mentions = [device](cl_platform_info field, const char* word) {
    return platform_info(device, field).find(word) != std::string::npos;
  };
  std::string text(embedded::correction_forms);
  if (mentions(CL_PLATFORM_VERSION, "PoCL")) text += embedded::pocl_corrections;
  if (mentions(CL_PLATFORM_VENDOR, "Intel") && is_cpu(device)) text += embedded::intel_corrections;
  return text += embedded::edge_cases;
}

}  // namespace crosscast::opencl
