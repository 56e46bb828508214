from server.magento.request import Route

WIDGETS = Route("GET", "storehand/widgets", "Magento_Widget::widget_instance", module="Magento_Widget")
WIDGET = Route("GET", "storehand/widgets/{id}", "Magento_Widget::widget_instance", module="Magento_Widget")
