"""The companion module as Storehand ships it: its files, and what installing it adds."""
