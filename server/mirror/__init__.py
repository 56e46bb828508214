"""The copy of the store's orders that reports are answered from. See docs/mirror.md."""
