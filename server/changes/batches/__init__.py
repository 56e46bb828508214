"""Batch plans: changes of thousands of records, whose rows are kept in a table and sent many at a time.

The tool's plan is only a heading. `listing` streams its rows in for the preview, `running` applies them a
batch at a time, and `undoing` turns them round. `kind` is what such a tool provides.
"""
