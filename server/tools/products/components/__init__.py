"""What hangs on a product: images, links, bundle options, downloads and custom options."""
