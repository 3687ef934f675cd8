"""What alerts, plans, appeals and replies share."""
