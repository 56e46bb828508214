"""Page Builder's stored markup as a tree of nodes, and back. Nothing here reaches the store.

`reading` finds the nodes and remembers where each stands in the markup. `tree` and `editing` say which nodes
are wanted. `writing` copies the bytes of whatever is still as it was, and renders only the rest.
"""
