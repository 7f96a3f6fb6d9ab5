// The host's side of a plugin's initialisation: each registration is checked before it is kept.
#include "backend/backend.hpp"

#include <algorithm>
#include <bit>

#include "backend/abi_input.hpp"
#include "backend/byte_copy.hpp"
#include "backend/host_extensions.hpp"
#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "values/dtype_catalog.hpp"
#include "values/names.hpp"

namespace crosscast::detail {
namespace {

constexpr double default_bandwidth = 50;

}  // namespace

/// Fills in a Backend from the plugin's calls on its xc_host.
class Registration {
 public:
  explicit Registration(Backend& backend) : backend_(backend) {
    backend_.host_ = {{.struct_size = sizeof(xc_host),
                       .abi_major = XC_ABI_MAJOR,
                       .register_plugin = &call<&Registration::add_plugin>,
                       .register_dtype = &call<&Registration::add_dtype>,
                       .register_container = &call<&Registration::add_container>,
                       .register_conversion = &call<&Registration::add_conversion>,
                       .register_device = &call<&Registration::add_device>,
                       .register_copy = &call<&Registration::add_entry>,
                       .option = &option,
                       .log = &log,
                       .extension = &host_extension,
                       .report_compilation = &report_compilation},
                      &backend_,
                      this};
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() { backend_.host_.registration = nullptr; }

  void run(xc_plugin_init init) {
    Sink sink;
    const xc_status status = init(&backend_.host_, &sink);
    if (failure_) std::rethrow_exception(failure_);
    require(status == XC_OK, sink.reason(status));
    require(has_plugin(), "the plugin did not call register_plugin");
    check_options();
    find_extensions();
    close_conversions();
    create_devices();
    std::ranges::stable_sort(backend_.entries_, {}, &Entry::key);
  }

 private:
  struct PendingDevice {
    DeviceInfo info;
    const Container* container;
    const Container* staging;
  };

  static const Backend::Host& host_of(const xc_host* host) {
    return *static_cast<const Backend::Host*>(host);
  }

  /// Keeps a refusal on this side of the ABI, and remembers it even if the plugin ignores it.
  template <auto Method, class... Arguments>
  static xc_status call(const xc_host* host, Arguments... arguments) noexcept {
    Registration* self = host_of(host).registration;
    if (self == nullptr || self->failure_) return XC_INVALID_ARGUMENT;
    try {
      (self->*Method)(arguments...);
      return XC_OK;
    } catch (...) {
      self->failure_ = std::current_exception();
      return XC_INVALID_ARGUMENT;
    }
  }

  static const char* option(const xc_host* host, const char* name) noexcept {
    const char* value = nullptr;
    call<&Registration::find_option>(host, name, &value);
    return value;
  }

  static void log(const xc_host* host, xc_log_level level, const char* message) noexcept {
    write_log(*host_of(host).backend, LogLevel{level}, ": ", message);
  }

  static void report_compilation(const xc_host* host, const char* what) noexcept {
    const Backend& backend = *host_of(host).backend;
    backend.environment_.counters.add(&Counters::kernels_compiled, 1);
    write_log(backend, LogLevel::info, ": compiled ", what);
  }

  static void write_log(const Backend& backend, LogLevel level, const char* lead,
                        const char* message) noexcept {
    if (!backend.environment_.log) return;
    try {
      backend.environment_.log(level, backend.name() + lead + std::string(text_or_empty(message)));
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // A lost message must not fail the plugin's work.
    }
  }

  bool has_plugin() const { return backend_.plugin().struct_size != 0; }

  void find_option(const char* name, const char** value) {
    const auto& options = backend_.config_.options;
    const auto found = options.find(known_options_.emplace_back(lower_case(text_or_empty(name))));
    if (found != options.end()) *value = found->second.c_str();
  }

  void add_plugin(const xc_plugin* given) {
    const xc_plugin plugin = read_abi_struct(given);
    require(!has_plugin(), "the plugin called register_plugin twice");
    require(plugin.abi_major == XC_ABI_MAJOR,
            "the plugin was built for ABI version " + std::to_string(plugin.abi_major) +
                ", and this runtime has version " + std::to_string(XC_ABI_MAJOR));
    backend_.instance_.plugin = plugin;
  }

  void add_dtype(const xc_dtype_info* given, xc_dtype* result) {
    const xc_dtype_info info = read_abi_struct(given);
    const std::string name = namespaced_name(info.name);
    const std::uint32_t alignment = std::max(info.alignment, 1U);
    require(info.bits > 0 && info.bits % 8 == 0 && info.bits / 8 <= XC_MAX_ELEMENT_SIZE &&
                info.lanes <= 1 && info.flags == 0 && info.kind <= XC_KIND_FLOAT,
            name + ": this runtime takes only one-lane dtypes of 1 to 16 whole bytes");
    require(std::has_single_bit(alignment) && info.bits / 8 % alignment == 0,
            name + ": the alignment must be a power of two that divides the size");
    require(is_basic(DType(info.carrier)),
            name + ": the carrier must be a built-in dtype, up to float8_e5m2");
    require(std::ranges::count(backend_.dtypes_, name, &DType::name) == 0,
            name + " is registered twice");
    const DType dtype = intern_dtype({name, std::string(text_or_empty(info.range)),
                                      DTypeKind{info.kind}, static_cast<int>(info.bits),
                                      static_cast<int>(alignment), 1, DType(info.carrier)});
    *result = backend_.dtypes_.emplace_back(dtype).id();
  }

  void add_container(const xc_container_info* given, xc_container* result) {
    const xc_container_info info = read_abi_struct(given);
    const std::string name = namespaced_name(info.name);
    require(std::ranges::count(backend_.containers_, name, &Container::name) == 0,
            name + " is registered twice");
    *result = backend_.environment_.next_container++;
    backend_.containers_.emplace_back(*result, name, (info.flags & XC_CONTAINER_ADDRESSED) != 0);
  }

  void add_conversion(const xc_container_conversion* given) {
    const xc_container_conversion conversion = read_abi_struct(given);
    require(
        !container(conversion.source).is_builtin() &&
            container(conversion.destination).id != XC_CONTAINER_MAPPED_FILE,
        "a container conversion must lead from the plugin's own kind to another or to the host");
    conversions_.push_back(conversion);
  }

  void add_device(const xc_device_info* given) {
    const xc_device_info info = read_abi_struct(given);
    const xc_plugin& plugin = backend_.plugin();
    const Container& memory = container(info.container);
    require(
        memory.id == XC_CONTAINER_HOST ||
            (!memory.is_builtin() && plugin.open && plugin.close && plugin.allocate &&
             plugin.release && plugin.upload && plugin.download),
        "a device with its own memory needs open, close, allocate, release, upload and download");
    const bool is_host = backend_.name() == "cpu" && devices_.empty();
    devices_.push_back(
        {{.name = is_host ? "cpu" : backend_.name() + ":" + std::to_string(devices_.size()),
          .backend = backend_.name(),
          .description = std::string(text_or_empty(info.description)),
          .features = sdk::detail::words_of(text_or_empty(info.features)),
          .memory = info.memory,
          .max_allocation = info.max_allocation,
          .is_accelerator = (info.flags & XC_DEVICE_ACCELERATOR) != 0,
          .containers = {}},
         &memory,
         info.staging_container != 0 ? &container(info.staging_container) : nullptr});
  }

  void add_entry(const xc_copy_entry* given) {
    xc_copy_entry entry = read_abi_struct(given);
    container(entry.source_container);
    container(entry.destination_container);
    for (const xc_dtype dtype : {entry.source_dtype, entry.destination_dtype}) {
      require(sdk::is_builtin(dtype) || std::ranges::count(backend_.dtypes_, DType(dtype)) != 0,
              "a copy entry names a dtype that is neither built in nor the plugin's own");
      if (sdk::is_builtin(dtype)) backend_.named_dtypes_.set(dtype);
    }
    require(entry.copy != nullptr, "a copy entry has no function");
    if (!(entry.bandwidth > 0)) entry.bandwidth = default_bandwidth;
    // An unknown flag may limit what the entry can be given, so such an entry is never used.
    if ((entry.flags & ~std::uint32_t{XC_ENTRY_DENSE_ONLY | XC_ENTRY_BETWEEN_DEVICES}) == 0) {
      backend_.entries_.push_back({entry, &backend_});
    }
  }

  /// Throws unless the container is built in or the plugin's own.
  const Container& container(xc_container id) const {
    if (id == XC_CONTAINER_HOST) return host_container();
    if (id == XC_CONTAINER_MAPPED_FILE) return mapped_file_container();
    const auto found = std::ranges::find(backend_.containers_, id, &Container::id);
    require(found != backend_.containers_.end(),
            "the plugin named a container it never registered");
    return *found;
  }

  void check_options() const {
    for (const auto& [name, value] : backend_.config_.options) {
      if (std::ranges::count(known_options_, name) == 0) {
        throw Error(ErrorCode::config, unknown_name("option", name, known_options_));
      }
    }
  }

  template <class Table>
  Table extension(const char* name) const {
    const xc_plugin& plugin = backend_.plugin();
    if (plugin.extension == nullptr) return {};
    return read_abi_struct(static_cast<const Table*>(plugin.extension(plugin.context, name)));
  }

  void find_extensions() {
    const auto streams = extension<xc_streams>(XC_EXTENSION_STREAMS);
    require(streams.struct_size == 0 ||
                (streams.create && streams.destroy && streams.synchronize && streams.record_event &&
                 streams.destroy_event && streams.query_event && streams.wait_event &&
                 streams.order_after),
            "the plugin's streams extension lacks a function");
    backend_.streams_ = streams;
    backend_.native_ = extension<xc_native>(XC_EXTENSION_NATIVE);
    backend_.algorithms_ = extension<xc_algorithms>(XC_EXTENSION_ALGORITHMS);
    backend_.memory_pool_ = extension<xc_memory_pool>(XC_EXTENSION_MEMORY_POOL);
    backend_.shared_memory_ = extension<xc_shared_memory>(XC_EXTENSION_SHARED_MEMORY);

    const auto expressions = extension<xc_expressions>(XC_EXTENSION_EXPRESSIONS);
    require(!expressions.evaluate || expressions.describe,
            "the plugin's expressions extension has evaluate, but lacks describe");
    backend_.expressions_ = expressions;

    backend_.byte_copy_ = extension<xc_byte_copy>(XC_EXTENSION_BYTE_COPY);
    backend_.byte_copy_entry_ = {as_copy_entry(backend_.byte_copy_), &backend_};

    std::vector<xc_container> device_containers;
    device_containers.reserve(devices_.size());
    for (const PendingDevice& device : devices_) device_containers.push_back(device.container->id);
    backend_.kernels_ = read_kernels(extension<xc_kernels>(XC_EXTENSION_KERNELS), backend_.dtypes_,
                                     device_containers);
  }

  /// Gives each container a view for every kind that some chain of conversions reaches.
  void close_conversions() {
    for (Container& origin : backend_.containers_) {
      for (std::size_t i = 0; i < origin.views.size(); ++i) {
        for (const xc_container_conversion& conversion : conversions_) {
          ContainerView next{&container(conversion.destination), origin.views[i].conversions};
          if (conversion.source != origin.views[i].as->id ||
              std::ranges::count(origin.views, next.as, &ContainerView::as) != 0) {
            continue;
          }
          if (conversion.convert != nullptr) next.conversions.push_back(conversion.convert);
          origin.views.push_back(std::move(next));
        }
      }
    }
  }

  void create_devices() {
    for (auto& [info, memory, staging] : devices_) {
      require(staging == nullptr || (!memory->is_builtin() && staging->host_view() != nullptr),
              "a staging container must convert to host memory, and serve a device with its own");
      std::vector<const Container*> containers{memory};
      for (const Container& other : backend_.containers_) {
        if (&other != memory && !memory->is_builtin()) containers.push_back(&other);
      }
      backend_.devices_.push_back(std::make_unique<DeviceState>(
          backend_.environment_.runtime, &backend_, static_cast<int>(backend_.devices_.size()),
          std::move(info), std::move(containers), staging));
    }
  }

  Backend& backend_;
  std::exception_ptr failure_;
  std::vector<std::string> known_options_;
  std::vector<xc_container_conversion> conversions_;
  std::vector<PendingDevice> devices_;
};

Backend::Backend(const BackendConfig& config, xc_plugin_init init, const Environment& environment)
    : config_(config), environment_(environment) {
  Registration(*this).run(init);
}

bool Backend::knows(const DTypeSet& dtypes) const {
  return ((dtypes & ~named_dtypes_) >> (builtin_dtypes.size() + 1)).none();
}

std::span<const Entry> Backend::entries(const EntryKey& key) const {
  return std::ranges::equal_range(entries_, key, {}, &Entry::key);
}

}  // namespace crosscast::detail
