"""What tools are made of: their definitions, arguments, results, pages and schemas."""
