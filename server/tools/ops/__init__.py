"""Keeping the store running: caches, indexers, cron, modules, admin users and logs."""
