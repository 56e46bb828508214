"""Errors whose text is written for the person or the assistant who will read it."""


class OperatorError(Exception):
    """Something that whoever runs Storehand must put right. The command line prints it as one line."""


class ToolError(Exception):
    """Why a tool call failed, and what to do next. It becomes a result with `isError`."""
