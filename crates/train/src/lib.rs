//! Trains the verifier head.
