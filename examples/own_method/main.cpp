#include <domsweep/acquire/method.hpp>
#include <domsweep/cli/cli.hpp>

using namespace domsweep::acquire;

Scores letters(const Evidence& evidence) {
  Scores scores;
  for (const std::string& text : evidence.pool_texts) scores.main.push_back(text.size());
  return scores;
}

int main(int argc, char** argv) {
  add_method({"shortest", "length", letters, First::lowest, {.texts = true}});
  return domsweep::cli::main(argc, argv);
}
