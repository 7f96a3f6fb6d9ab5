#include "samples.hpp"

#include <cstddef>
#include <sstream>
#include <unordered_set>

#include "elements.hpp"
#include "random.hpp"

namespace crosscast::conformance {

std::string Cast::name() const {
  std::ostringstream text;
  text << from << '/' << to << '/' << mode;
  if (rounding != Rounding()) text << '/' << rounding;
  return text.str();
}

Sample make_sample(const Cast& cast, Bits source, std::int64_t index) {
  return {source, reference_element(cast.from, cast.to, source, cast.mode, cast.rounding, index)};
}

Sample filler_for(const Cast& cast) {
  const bool has_zero = cast.from != float8_e8m0fnu && cast.to != float8_e8m0fnu;
  return make_sample(
      cast, reference_element(int8, cast.from, has_zero ? 0 : 1, Mode::saturate).value_or(0));
}

Samples SampleCache::all(const Cast& cast) {
  if (!last_ || last_->from != cast.from || last_->to != cast.to) {
    sources_ = source_elements(cast.from, cast.to, depth_, seed_);
    last_ = cast;
  }

  Samples samples;
  samples.fitting.reserve(sources_.size());
  for (const Bits source : sources_) {
    const Sample sample = make_sample(cast, source);
    (sample.result ? samples.fitting : samples.misfits).push_back(sample);
  }
  return samples;
}

Samples SampleCache::distinct(const Cast& cast) {
  constexpr std::size_t enough = 1024;
  Samples samples = all(cast);
  Random(seed_, cast.name()).shuffle(samples.fitting);

  std::unordered_set<std::uint64_t> results;
  std::erase_if(samples.fitting, [&results](const Sample& sample) {
    return results.size() == enough || !results.insert(low_word(sample.result.value_or(0))).second;
  });
  return samples;
}

}  // namespace crosscast::conformance
