"""From steps to the tagger's tokens, and from its logits to roles and timers. Training uses the same code."""
