"""The fields of the storefront's GraphQL schema as abilities, run as a guest.

Only `schema`, `selection` and `inputs` import graphql-core, and only `storefront` reaches them.
"""
