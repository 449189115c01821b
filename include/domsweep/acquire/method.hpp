#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "domsweep/core/error.hpp"
#include "domsweep/core/matrix.hpp"

namespace domsweep::acquire {

/// A view of each row's numbers, so that a pool's embeddings are never copied.
using Rows = std::vector<std::span<const float>>;

inline constexpr std::size_t sampled_passes = 100;

/// Everything a method may see, which includes no pool label. Only what its `Needs` ask for is
/// filled in. The target model is trained on all labelled rows. The target's training set is cut
/// into halves A and B: the half model is trained on A, so its errors on B are held out.
struct Evidence {
  std::vector<std::size_t> source_sizes;  ///< The pool is the sources' rows, end to end.
  std::uint64_t seed = 0;
  int threads = 1;
  std::size_t budget = 0;

  Rows uncertainty;    ///< Under the target model: confidence, entropy, energy and margin.
  Rows probabilities;  ///< Of each class, under the target model. In QA they are empty.
  Rows disagreement;   ///< Among its dropout passes: the variation ratio and the mean entropy.

  // From `sampled_passes` dropout passes. Within a pass, all rows share the same masks.
  Rows sampled_disagreement;   ///< As above, and the mutual information.
  Rows sampled_probabilities;  ///< Class probabilities, pass by pass.

  Rows pool_embeddings;
  Rows target_embeddings;  ///< Of the training set: half A, then half B.
  std::size_t half_b_size = 0;
  std::vector<bool> half_b_errors;  ///< Of the half model.

  // For the rows that the target model is trained on.
  Rows labelled_embeddings;
  Rows labelled_probabilities;

  Rows spare_embeddings;  ///< Of unlabelled rows of the target, never its dev or test rows.

  // For the pool, the spare rows and then the labelled ones, under a linear probe on the labelled
  // rows' embeddings. Empty unless each row has one class, and some rows are labelled.
  Matrix probe_probabilities;
  Matrix probe_uncertainty;

  /// Pool rows added for their similarity to the labelled ones, not sampled at random. Sorted.
  std::vector<std::size_t> shortlisted;

  std::vector<std::string> pool_texts;
  std::vector<std::string> target_texts;
  std::vector<std::size_t> pool_lengths;  ///< In words.

  // Percentages, on the target's dev set.
  std::vector<double> child_scores;  ///< By source.
  double own_score = 0;              ///< Of the target model.
  std::size_t dev_size = 0;

  std::vector<double> shares;  ///< By source, in any unit.

  std::size_t pool_size() const;
};

enum class Embedding : unsigned char {
  none,
  whole,  ///< The sentence encoder's, of a text or of a question with its passage.
  question,
  passage,
  task,   ///< The half model's first token.
  model,  ///< The target model's.
};

inline bool is_sentence_embedding(Embedding kind) {
  return kind != Embedding::none && kind != Embedding::task && kind != Embedding::model;
}

enum class Shares : unsigned char { none, even, given, searched };

struct Needs {
  bool uncertainty = false;
  bool probabilities = false;
  bool disagreement = false;
  bool sampled_disagreement = false;
  bool sampled_probabilities = false;
  Embedding embedding = Embedding::none;
  bool labelled = false;  ///< Their embeddings and probabilities, whichever the pool's are needed.
  bool probe = false;     ///< With the embeddings of the spare and the labelled rows.
  bool half_b_errors = false;
  bool child_scores = false;
  bool texts = false;
  bool lengths = false;
  Shares shares = Shares::none;
  bool budget = false;  ///< It picks one row after another, and stops there.

  bool dropout() const { return disagreement || sampled_disagreement || sampled_probabilities; }
  bool words() const { return texts || lengths || is_sentence_embedding(embedding); }

  bool any_model() const { return full_model() || half_b_errors || embedding == Embedding::task; }

  /// Whether it needs training rows from the target itself.
  bool target_rows() const {
    return texts || half_b_errors || (embedding != Embedding::none && !labelled && !uncertainty);
  }

  /// Whether it needs the target model.
  bool full_model() const {
    return uncertainty || probabilities || dropout() || child_scores ||
           embedding == Embedding::model;
  }
};

/// The method is undefined on this data. That is stored as a result, not as a failure.
class Undefined : public Error {
 public:
  using Error::Error;
};

/// Each vector has one value per pool row.
struct Scores {
  std::vector<float> main;
  std::vector<float> on_ties;  ///< May be empty. It is sorted in the same direction.
};

enum class First : unsigned char { lowest, highest };

struct Method {
  std::string name;
  std::string family;  ///< Of methods that rank alike.
  std::function<Scores(const Evidence&)> score;
  First first = First::highest;
  Needs needs;
  std::vector<std::string> only_for;  ///< Tasks, or none for all.
  int version = 1;  ///< Raise it when the scores change, so that no stored ranking is reused.
};

inline constexpr const char* random_method = "random";

/// Those that a grid runs unless it names others.
const std::vector<Method>& paper_methods();
/// All methods, including the paper's.
const std::vector<Method>& methods();
/// For a program of your own, before it calls `cli::main`. Throws InputError if the name is taken,
/// or has anything but letters, digits, - and _.
void add_method(Method method);
bool was_added(const Method& method);

const Method& method_named(std::string_view name);

}  // namespace domsweep::acquire
