from server.magento.request import Route

ORDERS = Route("GET", "orders", "Magento_Sales::actions_view")
ORDER = Route("GET", "orders/{id}", "Magento_Sales::actions_view")
HOLD = Route("POST", "orders/{id}/hold", "Magento_Sales::hold")
UNHOLD = Route("POST", "orders/{id}/unhold", "Magento_Sales::unhold")
INVOICES = Route("GET", "invoices", "Magento_Sales::sales_invoice")
SHIPMENTS = Route("GET", "shipments", "Magento_Sales::shipment")
CREDIT_MEMOS = Route("GET", "creditmemos", "Magento_Sales::sales_creditmemo")
