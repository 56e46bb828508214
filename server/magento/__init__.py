"""The store: how to ask it (`client`, `reader`), what may be asked (`routes`), and what we know (`model`)."""
