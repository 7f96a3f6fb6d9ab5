// What the fake NVRTC hands to the fake driver in place of machine code: a heading, and the source.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace fake_cuda {

struct Image {
  bool is_cubin;  ///< Or else PTX.
  int architecture;
  std::string source;
};

inline constexpr std::string_view cubin_heading = "fake cubin ";
inline constexpr std::string_view ptx_heading = "fake PTX ";

/// With the final NUL, by which the driver finds the end.
inline std::string to_bytes(const Image& image) {
  return std::string(image.is_cubin ? cubin_heading : ptx_heading) +
         std::to_string(image.architecture) + '\n' + image.source + '\0';
}

inline std::optional<Image> parse_image(std::string_view text) {
  Image image{.is_cubin = text.starts_with(cubin_heading)};
  if (!image.is_cubin && !text.starts_with(ptx_heading)) return std::nullopt;
  text.remove_prefix((image.is_cubin ? cubin_heading : ptx_heading).size());
  std::from_chars(text.data(), text.data() + text.size(), image.architecture);
  image.source = text.substr(text.find('\n') + 1);
  return image;
}

}  // namespace fake_cuda
