#include "model/linear_layers.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <set>

#include "crosscast/sdk/detail/text.hpp"

namespace crosscast::formats {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// The last part of a dotted name, and what comes before it.
struct Split {
  std::string_view parent;
  std::string_view leaf;
};

Split split(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {"", name};
  return {name.substr(0, dot), name.substr(dot + 1)};
}

bool is_embedding(std::string_view module) {
  auto [parent, leaf] = split(module);
  // A list of tables numbers its items.
  if (leaf.find_first_not_of("0123456789") == std::string_view::npos) leaf = split(parent).leaf;
  return leaf.find("emb") != std::string_view::npos ||
         is_among(leaf, {"wte", "wpe", "shared", "relative_attention_bias", "codebook", "iou_token",
                         "mask_tokens"});
}

/// These may also be tied to an embedding, or made anew by the loader, and so be in no file.
constexpr std::array<std::string_view, 13> heads{
    "lm_head",          "predictions",    "embed_out",           "cls",
    "classifier",       "pre_classifier", "classification_head", "score",
    "qa_outputs",       "pooler",         "vocab_projector",     "output_projection",
    "generator_lm_head"};
/// Inside a model, these names are those of ordinary layers.
constexpr std::array<std::string_view, 5> outermost_heads{"output", "head", "fc", "decoder",
                                                          "proj_out"};

bool has_part(std::string_view module, std::string_view part) {
  return ('.' + std::string(module) + '.').find('.' + std::string(part) + '.') != std::string::npos;
}

bool is_head(std::string_view module) {
  return std::ranges::count(outermost_heads, module) > 0 ||
         std::ranges::any_of(heads, [&](std::string_view head) { return has_part(module, head); });
}

}  // namespace

std::string_view reason_to_leave(std::string_view name, const Dims& shape, const Json& config) {
  const std::string module = sdk::detail::lower_case(split(name).parent);
  const std::string_view leaf = split(module).leaf;
  if (has_part(module, "router") || is_among(leaf, {"gate", "shared_expert_gate", "wg"}))
    return "routers";
  if (is_head(module)) return "output heads";
  if (leaf.find("norm") != std::string_view::npos || leaf.starts_with("ln")) return "norms";
  if (shape.size() < 2) return "biases and other vectors";
  if (!name.ends_with(weight_suffix) || shape.size() > 2) return "not the weights of linear layers";
  // Outside the numbered layers, only a table has a row for each token.
  const bool has_tokens = member_of(config, "vocab_size") == shape[0] &&
                          module.find_first_of("0123456789") == std::string::npos;
  return is_embedding(module) || has_tokens ? "embeddings" : "";
}

bool is_conv1d(std::string_view name, const Dims& shape, const Json& config) {
  const std::string_view leaf = split(split(name).parent).leaf;
  if (shape.size() != 2 || !is_among(leaf, {"c_attn", "c_proj", "c_fc"})) return false;
  // A linear layer of the same name has the transposed shape.
  if (leaf == "c_attn" && shape[1] / 3 == shape[0]) return true;
  const Json& type = member_of(config, "model_type");
  return type.is_string() && is_among(type.get_ref<const std::string&>(),
                                      {"gpt2", "openai-gpt", "imagegpt", "decision_transformer"});
}

bool is_fused_expert(std::string_view name, const Json& config) {
  const auto counts_experts = [&](const char* key) { return member_of(config, key).is_number(); };
  return has_part(name, "experts") &&
         std::ranges::any_of(std::array{"num_local_experts", "num_experts", "n_routed_experts"},
                             counts_experts);
}

std::string fused_name(std::string_view name) {
  const auto [parent, leaf] = split(split(name).parent);
  const auto fused = [&, block = parent](const char* layers) {
    return std::string(block) + ' ' + layers;
  };
  if (is_among(leaf, {"q_proj", "k_proj", "v_proj", "query", "key", "value", "q", "k", "v", "wq",
                      "wk", "wv"}))
    return fused("qkv");
  if (is_among(leaf, {"gate_proj", "up_proj", "w1", "w3", "wi_0", "wi_1"}))
    return fused("gate and up");
  if (is_among(leaf,
               {"q_a_proj", "kv_a_proj_with_mqa", "kv_proj", "wq_a", "wkv_a_with_mqa", "wkv"}))
    return fused("latent qkv");
  return std::string(name);
}

std::vector<std::string> ignored_modules(const std::vector<std::string_view>& left,
                                         const std::vector<std::string_view>& quantized,
                                         const Json& config) {
  std::set<std::string> ignored;
  // A class with a head adds its body's name in front, and one without takes it away.
  const Json& type = member_of(config, "model_type");
  const std::set<std::string> bodies{"model.", "transformer.",
                                     type.is_string() ? type.get<std::string>() + '.' : "model."};
  // Tools that see only names need to be told of the norms too.
  const auto is_norm = [](std::string_view module) {
    return module.ends_with("norm") || module.ends_with("Norm");
  };
  const bool has_rule_for_norms = std::ranges::none_of(quantized, is_norm);
  if (has_rule_for_norms) ignored.emplace("re:.*[nN]orm$");
  for (const std::string_view module : left) {
    if (has_rule_for_norms && is_norm(module)) continue;
    ignored.emplace(module);
    const auto body = std::ranges::find_if(
        bodies, [&](const std::string& each) { return module.starts_with(each); });
    if (body != bodies.end()) ignored.emplace(module.substr(body->size()));
  }
  for (const std::string_view head : heads) {
    const auto has_head = [&](std::string_view module) { return has_part(module, head); };
    if (std::ranges::any_of(quantized, has_head)) continue;
    // Servers know the commonest one only by its plain name.
    if (head == heads.front()) ignored.emplace(head);
    ignored.insert(R"(re:(.*\.)?)" + std::string(head) + R"((\..*)?$)");
  }
  for (const std::string_view head : outermost_heads) {
    if (std::ranges::count(quantized, head) == 0) ignored.emplace(head);
  }
  return {ignored.begin(), ignored.end()};
}

}  // namespace crosscast::formats
