"""Orders and their documents: invoices, shipments and credit memos."""
