"""`bulk_update_products`: from what is asked (`wishes`), through what the store has, to rows and requests."""
