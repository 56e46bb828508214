import asyncio
from contextlib import asynccontextmanager


async def until(check, pause=0.05):
    """The first true result of `await check()`. The caller has the deadline."""
    while not (result := await check()):
        await asyncio.sleep(pause)
    return result


@asynccontextmanager
async def meanwhile(*coroutines):
    """Runs them for the length of the block. One that fails ends it."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(each) for each in coroutines]
        yield
        for task in tasks:
            task.cancel()
