"""`make soak`: the whole deployment under load and faults. docs/soak.md has the method."""
