"""What the tests and the benchmarks share: invented data, common steps, and real servers."""
