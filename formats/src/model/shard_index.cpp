#include "model/shard_index.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const std::string& name) {
  const fs::path path = name;
  return path.has_filename() && path.is_relative() &&
         std::ranges::count(path, fs::path("..")) == 0 && name.find('\0') == std::string::npos;
}

}  // namespace

bool is_shard_index(const fs::path& file) {
  const std::string name = file.filename();
  const std::size_t mark = name.rfind(".index.");
  return name.ends_with(".json") && mark != std::string::npos &&
         find_format(name.substr(0, mark)) != nullptr;
}

ShardIndex read_shard_index(const fs::path& file) {
  const Json document = read_json(file);
  const Json& map = member_of(document, "weight_map");
  if (!map.is_object())
    fail(ErrorCode::file_format, file, "has no \"weight_map\" from tensors to shards");
  if (map.size() > most_tensors)
    fail(ErrorCode::file_format, file,
         Wording("lists more than the limit of ") + std::to_string(most_tensors) + " tensors");

  ShardIndex index{.metadata = member_of(document, "metadata")};
  for (const auto& [tensor, shard] : map.items()) {
    const std::string subject = "puts tensor " + in_quotes(tensor) + " in ";
    if (!shard.is_string())
      fail(ErrorCode::file_format, file, subject + "something that is no file's name");
    const auto& name = shard.get_ref<const std::string&>();
    if (!stays_inside(name))
      fail(ErrorCode::file_format, file,
           subject + in_quotes(name) + ", which is outside its folder");
    index.shards[fs::path(name).lexically_normal()].push_back(tensor);
  }
  return index;
}

void require_shard(const fs::path& index, const fs::path& shard) {
  std::error_code ignored;
  if (fs::exists(index.parent_path() / shard, ignored)) return;
  fail(ErrorCode::io, index,
       "lists the shard " + in_quotes(shard.native()) + ", which is missing; fetch it first");
}

Component open_indexed(const fs::path& root, const fs::path& index,
                       std::optional<DType> input_dtype) {
  const fs::path file = root / index;
  ShardIndex listed = read_shard_index(file);
  for (const auto& [name, tensors] : listed.shards) require_shard(file, name);

  Component component{index.parent_path(), index, std::move(listed.metadata)};
  std::size_t count = 0;
  for (const auto& [name, tensors] : listed.shards) {
    const Shard& shard =
        component.shards.emplace_back(open_shard(root, component.folder / name, input_dtype));
    std::set<std::string_view> own;
    for (const InputTensor& tensor : shard.contents.tensors) own.insert(tensor.name);
    for (const std::string& tensor : tensors) {
      if (!own.contains(tensor))
        shard.file->reject("lacks tensor " + in_quotes(tensor) + ", which the index puts there");
    }
    count += own.size();
    require_few_tensors(*shard.file, count);
  }
  return component;
}

}  // namespace crosscast::formats
