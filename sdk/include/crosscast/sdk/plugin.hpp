/// @file
/// The plugin ABI for C++: classes in place of function tables, exceptions in place of statuses,
/// and struct sizes filled in.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "crosscast/abi.h"
#include "crosscast/abi_vocabulary.h"

namespace crosscast::sdk {

/// Throw this to fail with a particular status. Any other exception gives XC_FAILED.
class Failure : public std::runtime_error {
 public:
  /// The message reaches the user.
  Failure(xc_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  /// What the ABI function will return.
  xc_status status() const noexcept { return status_; }

 private:
  xc_status status_;
};

/// Runs the body of an ABI function, which returns a status or nothing, and lets no exception out.
template <class Body>
xc_status guarded(xc_sink* sink, const Body& body) noexcept {
  const auto fail = [sink](xc_status status, const char* message) {
    sink->write(sink, message);
    return status;
  };
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return XC_OK;
    } else {
      return body();
    }
  } catch (const Failure& failure) {
    return fail(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return fail(XC_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& failure) {
    return fail(XC_FAILED, failure.what());
  } catch (...) {
    return fail(XC_FAILED, "an unknown exception");
  }
}

/// The xc_rounding of a copy, which an older host has no field for.
inline std::uint64_t rounding_of(const xc_copy& copy) {
  return XC_HAS_FIELD(xc_copy, &copy, first_draw) ? copy.rounding
                                                  : std::uint64_t{XC_ROUNDING_DEFAULT};
}

/// A base for objects that the ABI knows by an opaque pointer.
template <class Opaque>
class Object {
 public:
  Object() = default;  ///< It cannot be copied, since the host keeps its address.
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The pointer to give the host.
  Opaque* opaque() { return reinterpret_cast<Opaque*>(this); }
};

/// The object behind a pointer that the host has handed back.
template <class Derived, class Opaque>
Derived& from_opaque(Opaque* pointer) {
  return static_cast<Derived&>(*reinterpret_cast<Object<Opaque>*>(pointer));
}

/// An open device. See xc_plugin for the contracts.
class Device : public Object<xc_device> {
 public:
  /// Gives a handle that is not null, or throws a Failure with XC_OUT_OF_MEMORY.
  virtual void* allocate(xc_container container, std::int64_t size) = 0;
  /// Frees what `allocate` gave.
  virtual void release(xc_container container, void* handle) noexcept = 0;
  /// Moves bytes from the host to the device.
  virtual void upload(const xc_transfer& transfer) = 0;
  /// Moves bytes from the device to the host.
  virtual void download(const xc_transfer& transfer) = 0;
};

/// One instance of a plugin.
class Plugin : public Object<void> {
 public:
  /// Opens the device that was registered at that index, when it is first used.
  virtual std::unique_ptr<Device> open(int /*index*/) {
    throw Failure(XC_UNAVAILABLE, "the plugin has no device to open");
  }
  /// Gives the optional table of that name, or null.
  virtual const void* extension(std::string_view /*name*/) noexcept { return nullptr; }
};

/// The host's table. A refused registration throws, and the host reports its own reason.
class Host {
 public:
  /// Over the table that crosscast_plugin_init was given.
  explicit Host(const xc_host* table) : table_(table) {}

  /// Call this first. The host owns the plugin from then on.
  template <class Derived>
  Derived& register_plugin(std::unique_ptr<Derived> plugin) const {
    const xc_plugin functions = table_for(*plugin);
    check(table_->register_plugin(table_, &functions));
    return *plugin.release();
  }

  /// Adds a dtype, and gives its number.
  xc_dtype register_dtype(const xc_dtype_info& info) const {
    xc_dtype dtype = 0;
    submit(table_->register_dtype, info, &dtype);
    return dtype;
  }
  /// Adds a kind of memory, and gives its number.
  xc_container register_container(const xc_container_info& info) const {
    xc_container container = 0;
    submit(table_->register_container, info, &container);
    return container;
  }
  /// Lets one kind of memory pass for another.
  void register_conversion(const xc_container_conversion& conversion) const {
    submit(table_->register_conversion, conversion);
  }
  /// Adds a device. They are numbered from zero in the order of these calls.
  void register_device(const xc_device_info& info) const { submit(table_->register_device, info); }
  /// Claims a conversion.
  void register_copy(const xc_copy_entry& entry) const { submit(table_->register_copy, entry); }

  /// Whether the host has a dtype, a mode or a node kind. Ask before naming one from after 0.1.0.
  bool knows(xc_term_kind kind, std::uint32_t number) const {
    return xc_host_knows(table_, kind, number) != 0;
  }

  /// One of the backend's config options: a string as it is, and anything else as JSON.
  std::optional<std::string> option(const char* name) const {
    const char* value = table_->option(table_, name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  }
  /// Throws unless the option is absent, or a whole number that is not negative.
  std::optional<std::int64_t> count_option(const char* name) const {
    const std::optional<std::string> text = option(name);
    if (!text) return std::nullopt;
    if (text->empty() || text->size() > 18 ||
        text->find_first_not_of("0123456789") != std::string::npos) {
      throw Failure(XC_INVALID_ARGUMENT, "the option \"" + std::string(name) +
                                             "\" must be a whole number, 0 or more, not " + *text);
    }
    return std::stoll(*text);
  }

  // Unlike the rest, these two work for as long as the plugin lives.
  /// Sends a message to the application's log.
  void log(xc_log_level level, const std::string& message) const {
    table_->log(table_, level, message.c_str());
  }
  /// Counts a run of a compiler, and logs it.
  void report_compilation(const std::string& what) const {
    table_->report_compilation(table_, what.c_str());
  }

 private:
  static void check(xc_status status) {
    if (status != XC_OK) throw Failure(status, "the host refused a registration");
  }

  template <class Function, class Info, class... Results>
  void submit(Function function, Info info, Results... results) const {
    info.struct_size = sizeof(Info);
    check(function(table_, &info, results...));
  }

  static xc_plugin table_for(Plugin& plugin) {
    return {
        .struct_size = sizeof(xc_plugin),
        .abi_major = XC_ABI_MAJOR,
        .context = plugin.opaque(),
        .destroy = [](void* context) { delete &from_opaque<Plugin>(context); },
        .open =
            [](void* context, std::int32_t index, xc_device** device, xc_sink* sink) {
              return guarded(sink, [&] {
                *device = from_opaque<Plugin>(context).open(index).release()->opaque();
              });
            },
        .close = [](xc_device* device) { delete &from_opaque<Device>(device); },
        .allocate =
            [](xc_device* device, xc_container container, std::int64_t size, void** handle,
               xc_sink* sink) {
              return guarded(
                  sink, [&] { *handle = from_opaque<Device>(device).allocate(container, size); });
            },
        .release = [](xc_device* device, xc_container container,
                      void* handle) { from_opaque<Device>(device).release(container, handle); },
        .upload =
            [](const xc_transfer* bytes, xc_sink* sink) {
              return guarded(sink, [&] { from_opaque<Device>(bytes->device).upload(*bytes); });
            },
        .download =
            [](const xc_transfer* bytes, xc_sink* sink) {
              return guarded(sink, [&] { from_opaque<Device>(bytes->device).download(*bytes); });
            },
        .extension = [](void* context,
                        const char* name) { return from_opaque<Plugin>(context).extension(name); },
    };
  }

  const xc_host* table_;
};

/// The body of crosscast_plugin_init: `return sdk::initialize(host, sink, [](sdk::Host host) {…});`
template <class Body>
xc_status initialize(const xc_host* host, xc_sink* sink, const Body& body) noexcept {
  return guarded(sink, [&] { body(Host(host)); });
}

}  // namespace crosscast::sdk
