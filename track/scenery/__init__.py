"""What stands beside and over the road."""
