"""The tagger's weights and card, and finding a model."""
