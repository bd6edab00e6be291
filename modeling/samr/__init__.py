"""The Sparse Additive Micro-Review model (Chong, Dai and Lim, 2015)."""
