<?xml version="1.0"?>
<config xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="urn:magento:framework:Module/etc/module.xsd">
    <module name="Storehand_Companion">
        <sequence>
            <module name="Magento_Backend"/>
            <module name="Magento_Catalog"/>
            <module name="Magento_CatalogInventory"/>
            <module name="Magento_Config"/>
            <module name="Magento_Cron"/>
            <module name="Magento_Customer"/>
            <module name="Magento_Eav"/>
            <module name="Magento_Email"/>
            <module name="Magento_Indexer"/>
            <module name="Magento_Integration"/>
            <module name="Magento_Quote"/>
            <module name="Magento_Sales"/>
            <module name="Magento_Store"/>
            <module name="Magento_Theme"/>
            <module name="Magento_User"/>
            <module name="Magento_Webapi"/>
        </sequence>
    </module>
</config>
