// Methods written in Python, each run in a process of its own. python_method.py has the other half.

#include "jobs/python_methods.hpp"

#include <fstream>
#include <ranges>
#include <set>

#include "domsweep/acquire/method.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/hash.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/programs.hpp"
#include "domsweep/core/stop.hpp"
#include "jobs/built_in_files.hpp"

namespace domsweep::jobs {
namespace {

using acquire::Evidence;

/// One run of the script, with the folder through which it is asked and answers.
class PythonCall {
 public:
  explicit PythonCall(const config::PythonMethod& method) : method_(method) {}

  /// Returns its shape.
  Json hand_over(const std::string& name, const acquire::Rows& rows) const {
    std::ofstream file(folder_.path() / name, std::ios::binary);
    for (const std::span<const float> row : rows)
      file.write(reinterpret_cast<const char*>(row.data()), std::ssize(std::as_bytes(row)));
    if (!file.flush()) throw Error("cannot write in {}", folder_.path().string());
    return {{"shape", {rows.size(), rows.empty() ? 0 : rows.front().size()}}};
  }

  std::string run(const char* action, Json request) const {
    const fs::path& folder = folder_.path();
    request.update({{"file", fs::absolute(method_.file)}, {"function", method_.function}});
    write_atomically(folder / "request.json", dump_json(request));
    write_atomically(folder / "run.py", built_in_files().at("jobs/python_method.py"));
    const std::string python = method_.interpreter.value_or(python_program());
    if (run_program({python, "-B", folder / "run.py", action}) == 0)
      return read_file(folder / "answer");
    throw_if_stop_requested();
    throw InputError(
        "methods.{}: {}", method_.name,
        fs::exists(folder / "error") ? read_file(folder / "error") : python + " failed");
  }

 private:
  const config::PythonMethod& method_;
  ScratchFolder folder_;
};

struct Parameter {
  void (*need)(acquire::Needs&);
  Json (*value)(const Evidence&, const PythonCall&, const std::string& name);
};

template <acquire::Rows Evidence::* rows>
Json as_matrix(const Evidence& evidence, const PythonCall& call, const std::string& name) {
  return call.hand_over(name, evidence.*rows);
}

template <auto field>
Json as_json(const Evidence& evidence, const PythonCall& /*call*/, const std::string& /*name*/) {
  return evidence.*field;
}

template <bool acquire::Needs::* flag>
void raise_flag(acquire::Needs& needs) {
  needs.*flag = true;
}

void need_embeddings(acquire::Needs& needs) {
  needs.embedding = acquire::Embedding::whole;
  needs.labelled = true;
}

void need_nothing(acquire::Needs& /*needs*/) {}

/// All that a function may ask for, by its parameters' names.
const std::map<std::string, Parameter>& known_parameters() {
  using acquire::Needs;
  static const std::map<std::string, Parameter> table{
      {"embeddings", {need_embeddings, as_matrix<&Evidence::pool_embeddings>}},
      {"labelled_embeddings", {need_embeddings, as_matrix<&Evidence::labelled_embeddings>}},
      {"probabilities", {raise_flag<&Needs::probabilities>, as_matrix<&Evidence::probabilities>}},
      {"uncertainty", {raise_flag<&Needs::uncertainty>, as_matrix<&Evidence::uncertainty>}},
      {"texts", {raise_flag<&Needs::texts>, as_json<&Evidence::pool_texts>}},
      {"target_texts", {raise_flag<&Needs::texts>, as_json<&Evidence::target_texts>}},
      {"source_sizes", {need_nothing, as_json<&Evidence::source_sizes>}},
      {"budget", {raise_flag<&Needs::budget>, as_json<&Evidence::budget>}},
      {"seed", {need_nothing, as_json<&Evidence::seed>}}};
  return table;
}

acquire::Scores score_in_python(const config::PythonMethod& method, const Json& description,
                                const Evidence& evidence) {
  const PythonCall call(method);
  Json arguments = Json::object();
  for (const std::string name : description.at("parameters"))
    arguments[name] = known_parameters().at(name).value(evidence, call, name);
  const std::string bytes = call.run("score", {{"arguments", arguments},
                                               {"digest", description.at("digest")},
                                               {"rows", evidence.pool_size()},
                                               {"seed", evidence.seed}});
  acquire::Scores scores{std::vector<float>(evidence.pool_size())};
  bytes.copy(reinterpret_cast<char*>(scores.main.data()), scores.main.size() * sizeof(float));
  return scores;
}

acquire::Method describe_in_python(const config::PythonMethod& method) {
  const auto names = known_parameters() | std::views::keys;
  const Json description = Json::parse(
      PythonCall(method).run("describe", {{"known", std::vector(names.begin(), names.end())}}));
  acquire::Method described{.name = method.name,
                            .family = python_family,
                            .score = std::bind_front(score_in_python, method, description),
                            .version = static_cast<int>(digest_bytes(description.dump()).low)};
  for (const std::string name : description.at("parameters"))
    known_parameters().at(name).need(described.needs);
  return described;
}

}  // namespace

void add_python_methods(const config::Document& source, std::span<const std::string> overrides) {
  static std::set<std::string> added;
  for (const config::PythonMethod& method : config::load_python_methods(source, overrides)) {
    if (added.contains(method.name)) continue;
    acquire::add_method(describe_in_python(method));
    added.insert(method.name);
  }
}

}  // namespace domsweep::jobs
