"""Steps that clean recordings before features are computed from them."""
