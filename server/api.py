"""All that a plug-in may import. These names keep working from release to release; see docs/plugins.md."""

from server.changes.plan import Change, Content, Observed, Plan, Sent, Step, Sum, ToolCall, answer_to, stamp
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, View
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.plugins.events import Call, ChangeInfo, Finished, ToolInfo
from server.plugins.plugin import Plugin
from server.plugins.tools import Tools
from server.privacy import FreeText, Personal, ShopperText
from server.tools.kit.args import Args, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Money, Result
from server.tools.layouts.source import LayoutSource, StoredLayout
from server.tools.sales.lookup import OneOrder, find_order
from workers.messages import Request, Response

__all__ = [
    "Args",
    "Call",
    "Change",
    "ChangeInfo",
    "Content",
    "Criteria",
    "Finished",
    "FreeText",
    "LayoutSource",
    "Money",
    "Observed",
    "OneOrder",
    "Page",
    "PageArgs",
    "Personal",
    "Plan",
    "Plugin",
    "Request",
    "Response",
    "Result",
    "Route",
    "Sent",
    "ShopperText",
    "Step",
    "StoreModel",
    "StoreReader",
    "StoredLayout",
    "Sum",
    "ToolCall",
    "ToolError",
    "ToolInfo",
    "Tools",
    "UndoOnly",
    "View",
    "answer_to",
    "find_order",
    "stamp",
]
