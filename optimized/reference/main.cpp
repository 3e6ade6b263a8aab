#include "optimized/reference/backend.h"
#include "optimized/worker/serve.h"

int main() {
  tensorcheck::ReferenceBackend reference;
  return tensorcheck::serve(reference);
}
