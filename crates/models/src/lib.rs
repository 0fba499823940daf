//! SmolVLM, the verifier head and the text encoder on Burn.
