// The arguments are the plugin's file, and then the name and the symbol of each built-in subject.

#include <vector>

#include "optimized/plugin/backend.h"
#include "optimized/worker/late_backend.h"

int main(int argc, char** argv) {
  namespace plugin = tensorcheck::plugin;
  std::vector<plugin::BuiltIn> built_in;
  for (int i = 2; i + 1 < argc; i += 2) built_in.push_back({argv[i], argv[i + 1]});
  return tensorcheck::load_and_serve(
      [&] { return plugin::load_backend(argc > 1 ? argv[1] : "", built_in); });
}
