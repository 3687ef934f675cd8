"""What the models say of classes."""
