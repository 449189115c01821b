#include "domsweep/cli/cli.hpp"

int main(int argc, char** argv) { return domsweep::cli::main(argc, argv); }
