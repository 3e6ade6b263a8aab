#include <string_view>

#include "optimized/eigen/backend.h"
#include "optimized/worker/reference_backend.h"
#include "optimized/worker/serve.h"

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "eigen")
    return tensorcheck::serve(*tensorcheck::eigen::make_backend());
  tensorcheck::ReferenceBackend reference;
  return tensorcheck::serve(reference);
}
