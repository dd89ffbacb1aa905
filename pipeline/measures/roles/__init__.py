"""The rules that say what a time is spent on, and what a temperature is that of."""
