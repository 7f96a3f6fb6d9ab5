#pragma once

namespace crosscast::cpu {

/// An old oneTBB that this plugin has brought into the process hides any newer one, and so keeps
/// Intel's OpenCL runtime from loading, also for the application's own use. This loads what the old
/// one lacks, which is plugins/opencl/tbb_supplement.cpp, if that is installed.
void supplement_old_tbb();

}  // namespace crosscast::cpu
