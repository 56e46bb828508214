"""The named tools, a module or a folder for each subject. `kit` holds what they are made of."""
