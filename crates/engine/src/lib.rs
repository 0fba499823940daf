//! Load, caption, check, score and evaluate: the API of the worker and the CLI.
