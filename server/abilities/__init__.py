"""Four tools that reach all the others, so that the default list can stay short."""
