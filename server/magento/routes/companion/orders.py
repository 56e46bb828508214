from server.magento.request import Route

ORDER_EXPORT = Route(
    "GET", "storehand/order-export", "Magento_Sales::actions_view,Magento_Sales::sales_creditmemo"
)
