from server.magento.request import Route

REVOKE_TOKENS = Route("DELETE", "storehand/customers/{id}/tokens", "Magento_Customer::invalidate_tokens")
