"""The one write pipeline. A tool returns a `plan`; everything that happens to it is here.

`pipeline` previews and confirms, `approvals` waits for a person, `applying` sends and reads back, `verdict`
says what happened, `settling` deals with lost answers, `jobs` runs many rows, and `batches` thousands.
See docs/changes.md.
"""
