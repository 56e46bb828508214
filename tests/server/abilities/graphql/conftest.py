import pytest


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def server(server):
    server.configure(expose_anonymous=True, graphql_mutations=True)
    return server
