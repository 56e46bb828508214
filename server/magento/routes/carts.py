from server.magento.request import Route

CARTS = Route("GET", "carts/search", "Magento_Cart::manage")
