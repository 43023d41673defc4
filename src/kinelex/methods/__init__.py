"""Training methods. Each pairs a feature extractor with a trainer; `registry` lists them."""
