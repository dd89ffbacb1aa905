"""What `fill` is made of: reading a schema, finding what a text could mean, and asking the model."""
