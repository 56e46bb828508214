"""What the store looks like: its design settings, widgets and e-mail templates."""
