#include "domsweep/nn/architecture.hpp"

#include <array>

namespace domsweep::nn {
namespace {

constexpr std::array roberta_head{Renaming{"classifier.out_proj.", "classifier."},
                                  Renaming{"classifier.", "pooler."}};

constexpr std::array distilbert_head{Renaming{"pre_classifier.", "pooler.dense."}};
constexpr auto distilbert_names =
    std::to_array<Renaming>({{"transformer.layer.", "encoder.layer."},
                             {".q_lin.", ".self.query."},
                             {".k_lin.", ".self.key."},
                             {".v_lin.", ".self.value."},
                             {".attention.out_lin.", ".attention.output.dense."},
                             {".sa_layer_norm.", ".attention.output.LayerNorm."},
                             {".ffn.lin1.", ".intermediate.dense."},
                             {".ffn.lin2.", ".output.dense."},
                             {".output_layer_norm.", ".output.LayerNorm."}});

constexpr auto mpnet_names =
    std::to_array<Renaming>({{".attn.q.", ".self.query."},
                             {".attn.k.", ".self.key."},
                             {".attn.v.", ".self.value."},
                             {".attention.attn.o.", ".attention.output.dense."},
                             {".attention.LayerNorm.", ".attention.output.LayerNorm."}});

constexpr std::array modernbert_head{Renaming{"classifier.", "qa_outputs."}};
constexpr auto modernbert_names =
    std::to_array<Renaming>({{"tok_embeddings.", "word_embeddings."},
                             {"embeddings.norm.", "embeddings.LayerNorm."},
                             {"layers.", "encoder.layer."},
                             {".attn_norm.", ".input.LayerNorm."},
                             {".attn.Wqkv.", ".attention.self.query_key_value."},
                             {".attn.Wo.", ".attention.output.dense."},
                             {".mlp_norm.", ".attention.output.LayerNorm."},
                             {".mlp.Wi.", ".intermediate.dense."},
                             {".mlp.Wo.", ".output.dense."},
                             {"final_norm.", "encoder.final.LayerNorm."},
                             {"head.dense.", "pooler.dense."},
                             {"head.norm.", "pooler.LayerNorm."}});

constexpr auto table = std::to_array<Traits>({{.architecture = Architecture::bert,
                                               .model_type = "bert",
                                               .class_name = "Bert",
                                               .prefix = "bert."},
                                              {.architecture = Architecture::roberta,
                                               .model_type = "roberta",
                                               .class_name = "Roberta",
                                               .prefix = "roberta.",
                                               .head = HeadStyle::roberta,
                                               .head_names = roberta_head},
                                              {.architecture = Architecture::distilbert,
                                               .model_type = "distilbert",
                                               .class_name = "DistilBert",
                                               .prefix = "distilbert.",
                                               .head = HeadStyle::distilbert,
                                               .names = distilbert_names,
                                               .head_names = distilbert_head},
                                              {.architecture = Architecture::xlm_roberta,
                                               .model_type = "xlm-roberta",
                                               .class_name = "XLMRoberta",
                                               .prefix = "roberta.",
                                               .head = HeadStyle::roberta,
                                               .head_names = roberta_head},
                                              {.architecture = Architecture::mpnet,
                                               .model_type = "mpnet",
                                               .class_name = "MPNet",
                                               .prefix = "mpnet.",
                                               .head = HeadStyle::roberta,
                                               .positions = Positions::learned_and_biased,
                                               .names = mpnet_names,
                                               .head_names = roberta_head},
                                              {.architecture = Architecture::modernbert,
                                               .model_type = "modernbert",
                                               .class_name = "ModernBert",
                                               .prefix = "model.",
                                               .head = HeadStyle::modernbert,
                                               .positions = Positions::rotary,
                                               .pre_norm = true,
                                               .gated = true,
                                               .biases = false,
                                               .one_projection = true,
                                               .names = modernbert_names,
                                               .head_names = modernbert_head}});

}  // namespace

std::span<const Traits> architectures() { return table; }

}  // namespace domsweep::nn
