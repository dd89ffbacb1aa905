"""The arguments, the commands, and what the terminal shows."""
