#include "optimized/onednn/backend.h"
#include "properties/workers/serve.h"

int main() {
  return tensorcheck::serve(*tensorcheck::onednn::make_backend(),
                            tensorcheck::LargeInputs::read_only);
}
