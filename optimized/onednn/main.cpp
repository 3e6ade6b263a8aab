#include "optimized/onednn/backend.h"
#include "optimized/worker/serve.h"

int main() {
  return tensorcheck::serve(*tensorcheck::onednn::make_backend(),
                            tensorcheck::LargeInputs::read_only);
}
