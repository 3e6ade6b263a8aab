// The arguments are the files of ggml's CPU backend; see `Library`.

#include "optimized/ggml/backend.h"
#include "optimized/worker/late_backend.h"

int main(int argc, char** argv) {
  return tensorcheck::load_and_serve(
      [&] { return tensorcheck::ggml::load_backend({argv + 1, argv + argc}); });
}
