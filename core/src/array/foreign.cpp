// Arrays over memory that Crosscast did not allocate.
#include "array/foreign.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "crosscast/error.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast {
namespace {

using detail::RuntimeState;

Array wrap_host_memory(RuntimeState& runtime, void* first, DType dtype, const Dims& shape,
                       const Dims& byte_strides, Owner owner, bool writable,
                       const std::optional<detail::FilePosition>& file_position = std::nullopt) {
  Dims strides = detail::foreign_strides(dtype, shape, byte_strides);
  const detail::ByteRange reach = detail::byte_range(shape, strides, dtype.size());
  if (first == nullptr && reach.size() > 0) {
    throw Error(ErrorCode::invalid_argument,
                "cannot wrap a null pointer as an array of shape " + to_string(shape));
  }
  void* const lowest = first == nullptr ? nullptr : static_cast<std::byte*>(first) + reach.begin;
  const detail::Memory memory{lowest, reach.size()};
  const detail::Container& container =
      file_position ? detail::mapped_file_container() : detail::host_container();
  auto storage = std::make_shared<detail::Storage>(runtime.share(runtime.host()), container, memory,
                                                   std::move(owner), file_position);
  return detail::make_array(
      {std::move(storage), dtype, shape, std::move(strides), -reach.begin, writable});
}

/// A regular file, open for as long as it takes to map it.
class MappableFile {
 public:
  MappableFile(std::filesystem::path path, bool writable)
      : path_(std::move(path)),
        writable_(writable),
        // Without O_NONBLOCK, opening a named pipe would wait for a writer.
        descriptor_(
            ::open(path_.c_str(), (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail_with_errno();
  }
  MappableFile(const MappableFile&) = delete;
  MappableFile& operator=(const MappableFile&) = delete;
  ~MappableFile() { ::close(descriptor_); }

  struct stat status() const {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) fail_with_errno();
    if (!S_ISREG(status.st_mode)) fail(ErrorCode::io, "it is not a regular file");
    return status;
  }

  /// Points at `offset`, and unmaps when the last copy goes.
  std::shared_ptr<void> map(std::int64_t offset, std::int64_t size) const {
    if (size == 0) return nullptr;
    const std::int64_t lead = offset % ::sysconf(_SC_PAGESIZE);
    void* pages = ::mmap(nullptr, lead + size, PROT_READ | (writable_ ? PROT_WRITE : 0), MAP_SHARED,
                         descriptor_, offset - lead);
    if (pages == MAP_FAILED) fail_with_errno();
    return {static_cast<std::byte*>(pages) + lead, [=](void*) { ::munmap(pages, lead + size); }};
  }

  [[noreturn]] void fail(ErrorCode code, const std::string& reason) const {
    throw Error(code, path_.string() + ": cannot map the file: " + reason);
  }

 private:
  [[noreturn]] void fail_with_errno() const {
    fail(ErrorCode::io, std::generic_category().message(errno));
  }

  std::filesystem::path path_;
  bool writable_;
  int descriptor_;
};

}  // namespace

Dims detail::foreign_strides(DType dtype, const Dims& shape, const Dims& byte_strides) {
  element_count(shape);
  if (byte_strides.empty()) return contiguous_strides(shape, dtype.size());
  if (byte_strides.size() != shape.size()) {
    throw Error(ErrorCode::invalid_argument, "shape " + to_string(shape) + " needs " +
                                                 std::to_string(shape.size()) + " strides, not " +
                                                 std::to_string(byte_strides.size()));
  }
  return byte_strides;
}

Dims detail::strides_in_bytes(const Dims& shape, Dims strides, DType dtype) {
  for (std::size_t axis = 0; axis < std::min(strides.size(), shape.size()); ++axis) {
    // An axis that is never stepped along may have any stride, even one that would overflow.
    std::int64_t& stride = strides[axis];
    if (shape[axis] > 1) {
      stride = detail::multiply(stride, dtype.size(), shape);
    } else if (__builtin_mul_overflow(stride, dtype.size(), &stride)) {
      stride = 0;
    }
  }
  return strides;
}

Dims Runtime::in_bytes(const Dims& shape, Dims strides, DType dtype) {
  return detail::strides_in_bytes(shape, std::move(strides), dtype);
}

Array Runtime::wrap_bytes(void* first, DType dtype, const Dims& shape, const Dims& byte_strides,
                          Owner owner) const {
  return wrap_host_memory(*state_, first, dtype, shape, byte_strides, std::move(owner),
                          /*writable=*/true);
}

Array Runtime::wrap_bytes(const void* first, DType dtype, const Dims& shape,
                          const Dims& byte_strides, Owner owner) const {
  return wrap_host_memory(*state_, const_cast<void*>(first), dtype, shape, byte_strides,
                          std::move(owner), /*writable=*/false);
}

Array Runtime::map_file(const std::filesystem::path& file, DType dtype,
                        const MapOptions& options) const {
  const MappableFile mappable(file, options.writable);
  const struct stat status = mappable.status();
  const std::int64_t file_size = status.st_size;
  if (options.offset < 0 || options.offset > file_size) {
    mappable.fail(ErrorCode::out_of_bounds, "it has " + std::to_string(file_size) +
                                                " bytes, so no offset " +
                                                std::to_string(options.offset));
  }
  const std::int64_t available = file_size - options.offset;
  const Dims shape = options.shape.value_or(Dims{(available + dtype.size() - 1) / dtype.size()});
  const std::int64_t size = detail::multiply(element_count(shape), dtype.size(), shape);
  if (size > available) {
    mappable.fail(ErrorCode::out_of_bounds, std::string(dtype.name()) + to_string(shape) +
                                                " takes " + std::to_string(size) +
                                                " bytes, and it has " + std::to_string(available));
  }
  const std::shared_ptr<void> mapping = mappable.map(options.offset, size);
  return wrap_host_memory(*state_, mapping.get(), dtype, shape, {}, mapping, options.writable,
                          detail::FilePosition{{status.st_dev, status.st_ino}, options.offset});
}

}  // namespace crosscast
