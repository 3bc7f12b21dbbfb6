"""What fits the packages to the sandbox. The build makes each of them call its part here as it is imported."""
