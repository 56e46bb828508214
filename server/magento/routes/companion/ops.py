from server.magento.request import Route

CACHE_RIGHT = "Magento_Backend::cache"
INDEX_RIGHT = "Magento_Indexer::index"
OPS_RIGHT = "Storehand_Companion::ops"
LOGS_RIGHT = "Storehand_Companion::logs"
USERS_RIGHT = "Magento_User::acl_users"

CACHES = Route("GET", "storehand/caches", CACHE_RIGHT)
CLEAN_CACHES = Route(
    "POST", "storehand/caches/clean", CACHE_RIGHT, finer_resource="Magento_Backend::refresh_cache_type"
)
SWITCH_CACHES = Route(
    "POST", "storehand/caches/state", CACHE_RIGHT, finer_resource="Magento_Backend::toggling_cache_type"
)
INDEXERS = Route("GET", "storehand/indexers", INDEX_RIGHT)
INVALIDATE_INDEXERS = Route(
    "POST", "storehand/indexers/invalidate", INDEX_RIGHT, finer_resource="Magento_Indexer::invalidate"
)
CRON = Route("GET", "storehand/cron", OPS_RIGHT)
MODULES = Route("GET", "storehand/modules", OPS_RIGHT)
OVERVIEW = Route("GET", "storehand/upkeep", OPS_RIGHT)
ADMIN_USERS = Route("GET", "storehand/admin-users", USERS_RIGHT)
LOGS = Route("GET", "storehand/logs", LOGS_RIGHT)
# A POST keeps what is searched for out of the web server's own log.
LOG_TAIL = Route("POST", "storehand/logs/tail", LOGS_RIGHT, only_reads=True)
ERROR_REPORT = Route("POST", "storehand/logs/report", LOGS_RIGHT, only_reads=True)
