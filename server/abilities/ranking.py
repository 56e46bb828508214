"""Ranks tools by the words that they share with a request. A rare word counts for more than a common one."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from server.tools.kit.tool import Tool

_IN_A_NAME, _IN_A_DESCRIPTION = 3, 1
_STEM_LETTERS = 5


def ranked(request: str, tools: Sequence[Tool]) -> list[Tool]:
    """Those that share any word, the best first."""
    asked = _stems(request)
    uses = Counter(stem for tool in tools for stem in asked & _weights(tool).keys())
    scores = {
        tool: sum(
            _weights(tool).get(stem, 0) * math.log(1 + len(tools) / count) for stem, count in uses.items()
        )
        for tool in tools
    }
    return sorted((tool for tool in tools if scores[tool]), key=lambda tool: (-scores[tool], len(tool.name)))


@cache
def _weights(tool: Tool) -> dict[str, int]:
    named = dict.fromkeys(_stems(f"{tool.name} {tool.title}"), _IN_A_NAME)
    return dict.fromkeys(_stems(f"{tool.area} {tool.description}"), _IN_A_DESCRIPTION) | named


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in re.findall(r"[a-z]{3,}", text.lower())}
