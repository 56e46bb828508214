"""Every operation in the store's REST schema as an ability."""
