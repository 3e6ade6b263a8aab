#include "optimized/eigen/backend.h"
#include "optimized/worker/serve.h"

int main() { return tensorcheck::serve(*tensorcheck::eigen::make_backend()); }
