"""The quickest set-up, line and driving for a car on a circuit."""
