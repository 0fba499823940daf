//! Text to phrases, and phrases to a graph of objects, attributes and relations.
