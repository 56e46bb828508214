from server.settings import parse_settings
from tests.support.server import SECRET_KEY


async def findings(examine, **settings):
    found = examine(parse_settings({"secret_key": SECRET_KEY, **settings}))
    return [f"{each.state} {each.subject}: {each.text}" async for each in found]


def one(lines, beginning):
    [line] = [line for line in lines if line.startswith(beginning)]
    return line
