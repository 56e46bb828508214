from server.magento.request import Route

_REFUNDS = "Magento_Sales::creditmemo"

INVOICE_TOTALS = Route(
    "POST", "storehand/order/{id}/invoice-totals", "Magento_Sales::invoice", only_reads=True
)
ORDER_REFUND_TOTALS = Route("POST", "storehand/order/{id}/refund-totals", _REFUNDS, only_reads=True)
INVOICE_REFUND_TOTALS = Route("POST", "storehand/invoice/{id}/refund-totals", _REFUNDS, only_reads=True)
