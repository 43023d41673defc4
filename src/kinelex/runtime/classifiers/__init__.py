"""Trained classifiers: from features to scores. `kinelex.methods` fits them."""
