"""What all REST routes share: routing, authentication, input, search, partial answers and errors."""
