#include "samples.hpp"

#include <cstddef>
#include <unordered_set>

#include "crosscast/conformance/value_sets.hpp"
#include "random.hpp"

namespace crosscast::conformance {

std::string Cast::name() const {
  return std::string(from.name()) + "/" + std::string(to.name()) + "/" +
         std::string(to_string(mode));
}

Sample make_sample(const Cast& cast, std::uint64_t source) {
  return {source, reference_conversion(cast.from, cast.to, source).in(cast.mode)};
}

Samples SampleCache::all(const Cast& cast) {
  if (!last_ || last_->from != cast.from || last_->to != cast.to) {
    last_.reset();
    answers_.clear();
    for (const std::uint64_t source : source_values(cast.from, cast.to, depth_, seed_)) {
      answers_.push_back({source, reference_conversion(cast.from, cast.to, source)});
    }
    last_ = cast;
  }

  Samples samples;
  samples.fitting.reserve(answers_.size());
  for (const auto& [source, results] : answers_) {
    const Sample sample{source, results.in(cast.mode)};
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
