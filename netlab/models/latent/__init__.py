"""Models with actor effects or latent variables: p1, p2, AME and latent space."""
