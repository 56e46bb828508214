from server.magento.request import Route

ORDERS = Route("GET", "orders", "Magento_Sales::actions_view")
INVOICES = Route("GET", "invoices", "Magento_Sales::sales_invoice")
SHIPMENTS = Route("GET", "shipments", "Magento_Sales::shipment")
CREDIT_MEMOS = Route("GET", "creditmemos", "Magento_Sales::sales_creditmemo")
