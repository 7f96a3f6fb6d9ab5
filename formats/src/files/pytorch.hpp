// The checkpoints of `torch.save`: a zip archive with a pickle, whose tensors are views of its
// other members.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "files/tensor.hpp"
#include "io/source.hpp"
#include "io/zip.hpp"

namespace crosscast::formats {

/// Whether it has the format from before PyTorch 1.6, which is not read.
bool starts_as_old_pytorch(std::string_view start);

/// A tensor is named by the keys and positions that lead to it, with dots between them. The numbers
/// and strings beside the tensors become the metadata, under such names.
Contents read_pytorch(const Source& file);

/// The second half of that, for the pickle's bytes and the members that are storages, by their
/// keys.
Contents read_pytorch_pickle(const Source& file, std::string pickle,
                             const std::map<std::string, ZipMember, std::less<>>& storages);

}  // namespace crosscast::formats
