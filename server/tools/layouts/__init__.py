"""Page Builder layouts, wherever the store keeps them. `server.layouts` knows the format."""
