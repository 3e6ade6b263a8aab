namespace tensorcheck {}
