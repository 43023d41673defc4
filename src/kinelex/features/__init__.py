"""Feature extractors: from takes or ticks to vectors. Each holds every setting that it reads."""
