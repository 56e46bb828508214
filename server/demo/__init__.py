"""A stateful stand-in for Magento that speaks its REST API, traps included. See docs/demo-store.md."""

from server.demo.faults import Fault, SeenRequest, proxy_page
from server.demo.rest.auth import KEYS, Keys
from server.demo.rest.settings import InputLimits
from server.demo.store import DemoStore

__all__ = ["KEYS", "DemoStore", "Fault", "InputLimits", "Keys", "SeenRequest", "proxy_page"]
