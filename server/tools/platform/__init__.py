"""What Magento stands on and is made of: its backends, its security, and the way to a newer release."""
