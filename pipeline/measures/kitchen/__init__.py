"""What follows from a recipe's measures."""
