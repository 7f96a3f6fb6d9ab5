#include "model/folder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "io/file_error.hpp"
#include "io/listing.hpp"
#include "model/shard_index.hpp"

namespace crosscast::formats {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::size_t most_files = 100'000;
constexpr int most_levels = 16;

constexpr std::array<std::string_view, 4> standard_stems{
    "model", "pytorch_model", "diffusion_pytorch_model", "adapter_model"};

/// The format of a file of weights, or that of an index's shards. Null for any other file.
const FileFormat* weights_format(const fs::path& file) {
  const std::string name = file.filename();
  return find_format(is_shard_index(file) ? name.substr(0, name.rfind(".index.")) : name);
}

bool is_safetensors(const fs::path& file) {
  const FileFormat* format = weights_format(file);
  return format != nullptr && format->is_safetensors();
}

/// Other .bin files, such as training_args.bin, are no tensors.
bool is_pytorch_model(const fs::path& file) {
  const FileFormat* format = weights_format(file);
  return format != nullptr && format->extension == ".bin" && has_standard_name(file);
}

/// "model" for "pytorch_model.bin", and for the index and the shards of that.
std::string stem_of(const fs::path& file) {
  const std::string name = as_safetensors(file).filename();
  return name.substr(0, name.find_first_of(".-"));
}

/// For "model-00002-of-00004.safetensors": the count of shards, and its name without its own
/// number.
struct Numbering {
  int count = 0;
  std::string family;
};

Numbering numbering_of(const fs::path& file) {
  constexpr std::string_view of = "-of-";
  std::string name = file.filename();
  const std::size_t mark = name.rfind(of);
  if (mark == std::string::npos || mark == 0) return {0, name};
  const std::size_t start = name.find_last_not_of("0123456789", mark - 1) + 1;
  int count = 0;
  if (start < mark)
    std::from_chars(name.data() + mark + of.size(), name.data() + name.size(), count);
  return {count, count > 0 ? name.erase(start, mark - start) : name};
}

/// Whether it lies beside the whole file that it is named after, and is not just about that file.
bool is_stale_index(const fs::path& index) {
  const fs::path whole = index.stem().stem();
  std::error_code ignored;
  return is_shard_index(index) && fs::exists(index.parent_path() / whole, ignored) &&
         !read_shard_index(index).shards.contains(whole);
}

/// As the libraries choose: safetensors before PyTorch's files, and a whole file before an index.
Paths usual_weights(const fs::path& root, Paths files) {
  std::erase_if(
      files, [](const fs::path& file) { return !is_safetensors(file) && !is_pytorch_model(file); });
  std::set<std::string> in_safetensors;
  for (const fs::path& file : files) {
    if (is_safetensors(file)) in_safetensors.insert(stem_of(file));
  }
  std::erase_if(files, [&](const fs::path& file) {
    return is_stale_index(root / file) ||
           (!is_safetensors(file) && in_safetensors.contains(stem_of(file)));
  });
  return files;
}

class FolderReader {
 public:
  FolderReader(const fs::path& path, const fs::path& folder, std::optional<DType> input_dtype)
      : model_{path, folder}, input_dtype_(input_dtype) {}

  Model read_all() && {
    refuse_cache_entry();
    list({}, 0, /*descends=*/true);
    for (const auto& [folder, files] : folders_) add_weights(usual_weights(model_.folder, files));
    if (model_.components.empty()) {
      Paths files = folders_[{}];
      std::erase_if(files, [](const fs::path& file) { return weights_format(file) == nullptr; });
      add_weights(files);
    }
    if (model_.components.empty()) {
      fail(ErrorCode::invalid_argument, model_.path,
           "is a folder with no weights; it needs .safetensors files, or PyTorch's, GGUF or NumPy "
           "files");
    }
    return finish();
  }

  Model read_one(const fs::path& index) && {
    add(open_indexed(model_.folder, index, input_dtype_), /*merges=*/false);
    list({}, 0, /*descends=*/false);
    return finish();
  }

 private:
  /// Such a folder has every revision of a model, and all their files once more.
  void refuse_cache_entry() const {
    const fs::path snapshots = model_.folder / "snapshots";
    std::error_code ignored;
    if (!fs::is_directory(model_.folder / "blobs", ignored) ||
        !fs::is_directory(snapshots, ignored))
      return;
    const std::vector<std::string> revisions = list_folder(snapshots, most_files);
    fail(ErrorCode::invalid_argument, model_.path,
         "is an entry of the Hugging Face cache; the model is " +
             (revisions.size() == 1 ? printable((snapshots / revisions.front()).native())
                                    : "one of the folders in " + printable(snapshots.native())));
  }

  /// It follows links, since a cached snapshot is made of them.
  void list(const fs::path& folder, int level, bool descends) {
    const fs::path real = sdk::detail::appendable(model_.folder / folder);
    if (level > most_levels)
      fail(ErrorCode::io, model_.path,
           "has folders that nest deeper than the limit of 16 levels, or a loop of links");
    for (const fs::path name : list_folder(real, most_files)) {
      if (++file_count_ > most_files)
        fail(ErrorCode::io, model_.path, "has more than the limit of 100,000 files");
      std::error_code ignored;
      if (name == ".git" || name == ".cache" || name.native().starts_with("._") ||
          name.native().starts_with(".crosscast-"))
        continue;
      if (!fs::is_directory(real / name, ignored)) {
        folders_[folder].push_back(folder / name);
      } else if (descends) {
        list(folder / name, level + 1, descends);
      }
    }
  }

  /// The standard names come first, then the plainest variant, and then a whole file before shards.
  void add_weights(Paths files) {
    std::ranges::sort(files, {}, [](const fs::path& file) {
      const std::string name = file.filename();
      const auto tags = std::ranges::count(name, '.') - (is_shard_index(file) ? 2 : 0);
      return std::tuple(!has_standard_name(file), is_adapter(file), tags,
                        numbering_of(file).count > 0, name);
    });
    // Shards that an index lists must not be taken for loose files, wherever they sort.
    std::map<fs::path, Component> indexed;
    for (const fs::path& file : files) {
      if (is_shard_index(file))
        claim(indexed.emplace(file, open_indexed(model_.folder, file, input_dtype_)).first->second);
    }
    const bool merges = std::ranges::none_of(files, has_standard_name) && indexed.empty();
    for (const fs::path& file : files) {
      if (indexed.contains(file)) {
        add(std::move(indexed.at(file)), merges);
      } else if (!taken_.contains(file)) {
        add(open_family(file, files), merges);
      }
    }
  }

  /// A file with no index, and the others of its numbered series.
  Component open_family(const fs::path& file, const Paths& files) const {
    const Numbering numbering = numbering_of(file);
    Paths members{file};
    if (numbering.count > 0) {
      members.clear();
      std::ranges::copy_if(files, std::back_inserter(members), [&](const fs::path& other) {
        return numbering_of(other).family == numbering.family;
      });
    }
    if (std::ssize(members) < numbering.count) {
      fail(ErrorCode::io, model_.folder / file,
           "is one of " + std::to_string(numbering.count) + " shards, and " +
               std::to_string(numbering.count - std::ssize(members)) +
               " of them are missing; fetch them first");
    }
    Component component{file.parent_path()};
    for (const fs::path& member : members)
      component.shards.push_back(open_shard(model_.folder, member, input_dtype_));
    return component;
  }

  void claim(const Component& component) {
    taken_.insert(component.index);
    for (const Shard& shard : component.shards) taken_.insert(shard.name);
  }

  /// Loose files make one set, as long as their names differ.
  void add(Component component, bool merges) {
    claim(component);
    std::set<std::string_view> names;
    for (const Shard& shard : component.shards) {
      for (const InputTensor& tensor : shard.contents.tensors) {
        if (!names.insert(tensor.name).second)
          shard.file->reject("has " + label(tensor) + ", which another shard has too");
      }
      tensor_count_ += shard.contents.tensors.size();
      require_few_tensors(*shard.file, tensor_count_);
    }
    const bool is_first = main_ == nullptr || main_->folder != component.folder;
    if (is_first) main_names_.clear();
    const bool joins =
        !is_first && merges && std::ranges::none_of(names, [&](std::string_view name) {
          return main_names_.contains(name);
        });
    if (is_first || joins) main_names_.merge(names);
    if (joins) {
      std::ranges::move(component.shards, std::back_inserter(main_->shards));
      return;
    }
    component.is_extra = !is_first;
    const fs::path own_name =
        component.index.empty() ? component.shards.front().name : component.index;
    component.prefix = (is_first ? component.folder : own_name) / "";
    model_.components.push_back(std::move(component));
    if (is_first) main_ = &model_.components.back();
  }

  Model finish() {
    for (auto& [folder, files] : folders_) {
      std::ranges::sort(files);
      for (const fs::path& file : files) {
        if (taken_.contains(file)) continue;
        (is_safetensors(file) || is_pytorch_model(file) ? model_.superseded : model_.other_files)
            .push_back(file);
      }
    }
    Paths copied = model_.other_files;
    std::erase_if(copied, [](const fs::path& file) {
      return find_format(file) == nullptr || file.extension() == ".bin";
    });
    if (!copied.empty()) {
      model_.warnings.push_back(
          about(model_.path, "took " + some_names(copied, &fs::path::native) +
                                 " for other files than the model's weights; name one as the input "
                                 "to read its tensors"));
    }
    return std::move(model_);
  }

  Model model_;
  std::optional<DType> input_dtype_;
  std::map<fs::path, Paths> folders_;
  std::set<fs::path> taken_;
  Component* main_ = nullptr;  ///< The first of the folder that is being read.
  std::set<std::string_view> main_names_;
  std::size_t file_count_ = 0;
  std::size_t tensor_count_ = 0;
};

}  // namespace

Model open_folder(const fs::path& folder, std::optional<DType> input_dtype) {
  return FolderReader(folder, sdk::detail::appendable(folder), input_dtype).read_all();
}

Model open_index(const fs::path& index, std::optional<DType> input_dtype) {
  return FolderReader(index, index.parent_path(), input_dtype).read_one(index.filename());
}

std::vector<fs::path> indexes_in(const fs::path& folder) {
  Paths indexes;
  for (const std::string& name : sdk::detail::names_in_directory((folder / ".").c_str(), "")) {
    if (is_shard_index(name)) indexes.emplace_back(name);
  }
  std::ranges::sort(indexes);
  return indexes;
}

bool has_standard_name(const fs::path& file) {
  const std::string name = file.filename();
  return std::ranges::count(standard_stems, name.substr(0, name.find_first_of(".-"))) > 0;
}

bool is_adapter(const fs::path& file) {
  return file.filename().native().starts_with("adapter_model");
}

fs::path as_safetensors(const fs::path& file) {
  if (is_safetensors(file)) return file;
  std::string name = file.filename();
  const std::size_t end = is_shard_index(file) ? name.rfind(".index.") : name.size();
  const std::size_t length = weights_format(file)->extension.size();
  name.replace(end - length, length, ".safetensors");
  constexpr std::string_view framework = "pytorch_";
  if (has_standard_name(file) && name.starts_with(framework)) name.erase(0, framework.size());
  return file.parent_path() / name;
}

}  // namespace crosscast::formats
