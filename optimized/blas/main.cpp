// The argument is the library.

#include "optimized/blas/backend.h"
#include "optimized/worker/late_backend.h"

int main(int argc, char** argv) {
  return tensorcheck::load_and_serve(
      [&] { return tensorcheck::blas::load_backend(argc > 1 ? argv[1] : ""); });
}
