#pragma once

namespace domsweep::cli {

/// Returns the exit code, having reported any error.
int main(int argc, const char* const* argv);

}  // namespace domsweep::cli
