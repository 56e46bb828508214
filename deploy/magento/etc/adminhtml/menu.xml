<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:module:Magento_Backend:etc/menu.xsd">
    <menu>
        <add id="Storehand_Companion::console" title="Storehand" module="Storehand_Companion" sortOrder="75"
             action="storehand/console" target="_blank" resource="Storehand_Companion::storehand"/>
    </menu>
</config>
